"""The file that `redzone test` names for the findings of one test."""

import contextlib
import os
from functools import cache
from pathlib import Path

from redzone.report import formats
from redzone.report.finding import Finding

VARIABLE = "REDZONE_TEST_LOG"


def log_of(pid: int) -> str:
    """As that process was started with. Empty if it has none, or is not ours to read."""
    prefix = os.fsencode(f"{VARIABLE}=")
    with contextlib.suppress(OSError):
        for entry in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"):
            if entry.startswith(prefix):
                return os.fsdecode(entry.removeprefix(prefix))
    return ""


def status_of(pid: int) -> list[str]:
    """The fields of /proc/PID/stat from the state on. Empty once the process is gone."""
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].decode().split()
    return []


def add_to_test_log(findings: list[Finding], pid: int) -> None:
    if findings and (path := _nearest_log(pid)):
        append_to(findings, path)


def append_to(findings: list[Finding], path: str) -> None:
    with (
        contextlib.suppress(OSError),
        open(os.open(path, os.O_WRONLY | os.O_APPEND), "wb", 0) as log,
    ):
        log.write(formats.render(findings, "json"))


@cache
def _nearest_log(pid: int) -> str:
    """A test may start a child with an empty environment, so its forebears are asked too."""
    path = os.environ.get(VARIABLE, "")
    while not path and pid > 0 and (status := status_of(pid)):
        path, pid = log_of(pid), int(status[1])
    is_set_uid = (os.getuid(), os.getgid()) != (os.geteuid(), os.getegid())
    return "" if is_set_uid else path  # whoever starts such a program must not choose a file

"""Runs the user's commands, and keeps what each finished step found."""

import contextlib
import hashlib
import json
import os
import signal
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from redzone.errors import RedzoneError

SCHEMA = 1
TIMED_OUT = -1

Record = dict[str, Any]

_running: set[int] = set()
_is_stopping = False


def call(command: list[str], folder: Path, variables: dict[str, str], log: Path, limit: int) -> int:
    """Its output goes to LOG.out and LOG.err. All that it started ends with it."""
    with (
        open(f"{log}.out", "wb") as out,
        open(f"{log}.err", "wb") as err,
        subprocess.Popen(
            command, cwd=folder, env=os.environ | variables, start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=out, stderr=err,
        ) as process,
    ):  # fmt: skip
        _running.add(process.pid)
        try:
            status = TIMED_OUT if _is_stopping else process.wait(limit)
        except subprocess.TimeoutExpired:
            status = TIMED_OUT
        finally:
            _end(process.pid)
    if _is_stopping:
        raise KeyboardInterrupt
    return status


def stop_all() -> None:
    """For an interruption, which reaches only the main thread."""
    global _is_stopping  # noqa: PLW0603
    _is_stopping = True
    for group in [*_running]:
        _end(group)


def _end(group: int) -> None:
    _running.discard(group)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)


def describe(status: int) -> str:
    return "timed out" if status == TIMED_OUT else f"exited with {status}"


def digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:12]


def once(path: Path, work: Callable[[], Record]) -> Record:
    """A failure is not kept, so it is tried again the next time."""
    if path.exists():
        try:
            record: Record = json.loads(path.read_bytes())
            if record["schema"] > SCHEMA:
                raise RedzoneError(f"{path} is from a newer redzone. Upgrade to read it.")
        except (ValueError, LookupError, TypeError):
            raise RedzoneError(f"{path} is damaged. Delete it to measure that again.") from None
        return record
    record = {"schema": SCHEMA, **work()}
    if not record.get("failure"):
        path.with_suffix(".partial").write_text(json.dumps(record))
        path.with_suffix(".partial").replace(path)
    return record

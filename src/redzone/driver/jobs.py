"""The commands that clang would run for a command line, as `clang -###` lists them."""

import os
import re
import subprocess
from collections.abc import Callable
from typing import NamedTuple

from redzone.driver.arguments import sanitizers_in

_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_WORD = re.compile(r' "((?:[^"\\]++|\\.)*)"', re.DOTALL)
_JOB = re.compile(rf"^(?:{_WORD.pattern})+\n", re.MULTILINE | re.DOTALL)
_BANNER = re.compile(
    r"^(.*clang version |Target: |Thread model: |InstalledDir: |Build config: "
    r"|(System |User )?[Cc]onfiguration file| \(in-process\)).*\n",
    re.MULTILINE,
)
_OUTPUT_KINDS = ("-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc")


class Job(list[str]):
    @property
    def is_front_end(self) -> bool:
        return self[1:2] == ["-cc1"]

    @property
    def output_kind(self) -> str | None:
        """The flag that makes it generate code, if it does."""
        return next((word for word in reversed(self) if word in _OUTPUT_KINDS), None)

    @property
    def generates_code(self) -> bool:
        return self.is_front_end and bool(self.output_kind) and "-disable-llvm-passes" not in self

    @property
    def is_link(self) -> bool:
        return "--eh-frame-hdr" in self and not self.is_front_end

    @property
    def sanitizers(self) -> set[str]:
        return sanitizers_in(self)

    def value_of(self, flag: str) -> str | None:
        return self[self.index(flag) + 1] if flag in self else None


class Plan(NamedTuple):
    status: int
    jobs: list[Job]
    diagnostics: str  # the driver's own warnings and errors
    transcript: str  # all that it printed, which is what -v shows


def ask_clang(command: list[str], scratch: str, meanwhile: Callable[[], object]) -> Plan:
    """The jobs' temporary files will be in `scratch`."""
    with subprocess.Popen(
        [*command[:1], "-###", *command[1:]],
        stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": scratch},
    ) as done:  # fmt: skip
        meanwhile()
        transcript = os.fsdecode(done.communicate()[1])
    jobs = [
        Job(_ESCAPE.sub(r"\1", word) if "\\" in word else word for word in _WORD.findall(line[0]))
        for line in _JOB.finditer(transcript)
    ]
    return Plan(done.returncode, jobs, _BANNER.sub("", _JOB.sub("", transcript)), transcript)

"""One process's log: each finding as a line of JSON, and then the stack that faulthandler adds."""

import json
import linecache
import re
from pathlib import Path

from redzone.errors import printable
from redzone.report import naming
from redzone.report.finding import Finding
from redzone.report.formats import text
from redzone.report.records import read_findings
from redzone.report.symbols import Symbolizer
from redzone.toolchain.find import find_toolchain

_PYTHON_FRAME = re.compile(r'  File "(.*)", line (\d+) in (.*)')
_PYTESTS = re.compile(r".*/(_pytest|pluggy)/")


class Log:
    def __init__(self, folder: Path, name: str) -> None:
        self.path = folder / f"{name}.log"
        self._taken = self.path.with_suffix(".taken")  # how much, for a process that takes over
        self.path.touch()
        self._position = int(self._taken.read_text()) if self._taken.exists() else 0

    @classmethod
    def all_in(cls, folder: Path) -> list["Log"]:
        return [cls(folder, path.stem) for path in sorted(folder.glob("*.log"))]

    @property
    def is_new(self) -> bool:
        return self.path.stat().st_size > self._position

    def take(self) -> str:
        """The reports of what has come since the last call."""
        if not self.is_new:
            return ""
        with self.path.open("rb") as file:
            file.seek(self._position)
            lines = file.read().decode(errors="surrogateescape").splitlines()
            self._position = file.tell()
        self._taken.write_text(str(self._position))

        found: list[tuple[list[Finding], list[re.Match[str]]]] = []
        is_open = False  # whether the frames that come belong to the last finding
        for line in lines:
            if line.startswith("{"):
                found.append((read_findings(json.loads(line)), []))
            elif is_open and (frame := _PYTHON_FRAME.fullmatch(line)):
                found[-1][1].append(frame)
            elif line.startswith("Stack"):
                is_open = bool(found) and not found[-1][1]
        return "".join(_python_stack(frames) + _rendered(findings) for findings, frames in found)


def _python_stack(frames: list[re.Match[str]]) -> str:
    """From the test on, with the innermost last. faulthandler escapes what is not ASCII."""
    lines: list[str] = []
    for frame in frames:
        file, line, function = (part.encode().decode("unicode_escape") for part in frame.groups())
        if _PYTESTS.match(file):
            break
        source = linecache.getline(file, int(line)).strip()
        lines[:0] = (
            f'  File "{file}", line {line}, in {function}',
            *[f"    {source}"] * bool(source),
        )
    title = ["Python frames (most recent call last):"] * bool(lines)
    return "".join(f"{printable(line)}\n" for line in (*title, *lines))


def _rendered(findings: list[Finding]) -> str:
    if unnamed := [finding for finding in findings if finding.needs_names]:
        naming.symbolize(unnamed, Symbolizer(lambda: find_toolchain().tool("llvm-symbolizer")))
        naming.finish(unnamed)
    return text.render(findings)

"""Names addresses with llvm-symbolizer, and demangles names."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from redzone.report.finding import Frame, Stack


class Symbolizer:
    """Without a `program`, frames keep only their module and offset."""

    def __init__(self, program: str | None) -> None:
        self._program = program
        self._frames: dict[Frame, Stack] = {}
        self.demangle = cache(self._demangle)

    def learn(self, frames: Iterable[Frame]) -> None:
        """Look up many frames at once, which reads each module's debug information only once."""
        by_module: dict[str, list[Frame]] = {}
        for frame in dict.fromkeys(frames):
            if frame not in self._frames:
                by_module.setdefault(frame.module, []).append(frame)
        for module, raw_frames in by_module.items():
            options = ("--output-style=JSON", "--no-debuginfod", f"--obj={module}")
            answers = _ask(self._program, options, [hex(frame.offset) for frame in raw_frames])
            for raw, answer in zip(raw_frames, answers, strict=False):
                self._frames[raw] = tuple(
                    _named(raw, symbol) for symbol in json.loads(answer).get("Symbol", [])
                )

    def expand(self, raw: Frame) -> Stack:
        """The frame, after those of the functions that were inlined into it."""
        return self._frames.get(raw) or (raw,)

    def _demangle(self, name: str) -> str:
        if not name.startswith("_Z") or not self._program:
            return name
        filters = (Path(self._program).resolve().with_name("llvm-cxxfilt"), "/usr/bin/c++filt")
        return next(
            iter(_ask(next(filter(None, map(shutil.which, filters)), None), (), [name])), name
        )


def _named(raw: Frame, symbol: dict[str, str | int]) -> Frame:
    file = str(symbol["FileName"])
    # Without debug information, the symbol table may still offer a bare file name.
    has_source = bool(symbol["Line"]) or os.path.isabs(file)
    return raw._replace(
        function=str(symbol["FunctionName"]),
        file=os.path.normpath(file) if has_source else "",
        line=int(symbol["Line"]),
        column=int(symbol["Column"]),
    )


def _ask(program: str | None, options: tuple[str, ...], questions: list[str]) -> list[str]:
    """One line for each question, or fewer if the program fails. A report matters more than names."""
    if not program or not shutil.which(program):
        return []
    done = subprocess.run(
        [program, *options], input="".join(f"{question}\n" for question in questions),
        capture_output=True, encoding="utf-8", errors="replace", check=False,
    )  # fmt: skip
    return done.stdout.split("\n")[:-1]

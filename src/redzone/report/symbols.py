"""Names addresses with llvm-symbolizer, and demangles names."""

import json
import mmap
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
        self.changed_modules: list[str] = []
        self.demangle = cache(self._demangle)

    def learn(self, frames: Iterable[Frame]) -> None:
        """Look up many frames at once, which reads each module's debug information only once."""
        by_module: dict[tuple[str, str], list[Frame]] = {}
        for frame in dict.fromkeys(frames):
            if frame not in self._frames:
                by_module.setdefault((frame.module, frame.build_id), []).append(frame)
        for (module, build_id), raw_frames in by_module.items():
            if os.path.isabs(module) and not _has_build_id(module, build_id):
                self.changed_modules.append(module)
                continue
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
        own = Path(self._program).resolve().with_name("llvm-cxxfilt")
        answers = _ask(shutil.which(own) or "/usr/bin/c++filt", (), [name])
        return answers[0] if answers else name


def _has_build_id(module: str, build_id: str) -> bool:
    """Another build would give names and lines that look right and are wrong."""
    if not (os.path.isfile(module) and os.access(module, os.R_OK) and os.path.getsize(module)):
        return False
    with open(module, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as contents:
        return contents.find(bytes.fromhex(build_id)) >= 0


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
    """One line for each question, or fewer if the program fails: a report can do without names."""
    if not program or not shutil.which(program):
        return []
    done = subprocess.run(
        [program, *options], input="".join(f"{question}\n" for question in questions),
        capture_output=True, encoding="utf-8", errors="replace", check=False,
    )  # fmt: skip
    return done.stdout.split("\n")[:-1]

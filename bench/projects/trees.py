"""A copy of a project that one tool has built, and what that tool finds in its tests."""

import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from catalogue import Project

from redzone import modes
from redzone.driver.launchers import command_of
from redzone.evaluate import builds, steps
from redzone.report.collect import collect
from redzone.report.finding import UNINITIALIZED
from redzone.report.logs import Logs
from redzone.report.symbols import Symbolizer
from redzone.toolchain.find import find_toolchain

FLAGS = "-O1 -g"
_MOST_OUTPUT = 4 * 2**20
_VALGRINDS_USE = re.compile(r"uninitialised (?:value|byte).*\n.* at 0x\w+: (.*)")
_VARIABLES = ("REDZONE", "ASAN", "UBSAN", "MSAN", "TSAN", "HWASAN", "TYSAN")


class Tool(NamedTuple):
    name: str
    cc: str
    cxx: str
    launch: str = ""  # the words before a plain program that loads checked code

    def with_flags(self, flags: str) -> "Tool":
        return self._replace(cc=f"{self.cc} {flags}", cxx=f"{self.cxx} {flags}")


def native() -> Tool:
    return Tool(*builds.native())


def ours(mode: str, *flags: str) -> Tool:
    words = [f"--mode={mode}", *flags]
    cc, cxx = (shlex.join([*command_of(name), *words]) for name in ("redzone-cc", "redzone-c++"))
    launch = f"{sys.executable} -m redzone exec --mode {mode} --"
    return Tool("".join([mode, *flags]), cc, cxx, launch)


def clangs(mode: str) -> Tool:
    name, cc, cxx = builds.stock(modes.MODES[mode])
    ask = [*find_toolchain().command(), "-print-file-name=libclang_rt.asan-x86_64.so"]
    preload = subprocess.check_output(ask, text=True).strip()
    return Tool(name.replace(" ", "-"), cc, cxx, f"env LD_PRELOAD={preload}")


def valgrind() -> Tool:
    """mutant.c starts each program again under it. It cannot read clang's DWARF 5."""
    return native().with_flags("-gdwarf-4")._replace(name="valgrind")


class Run(NamedTuple):
    status: int
    findings: list[str]  # as KIND FILE:LINE


class Tree:
    def __init__(self, project: Project, tool: Tool, folder: Path) -> None:
        self.project, self.tool, self.folder = project, tool, folder
        self.path = folder / "tree"

    def make(self, source: Path, script: str, edit: Callable[[Path], object] = str) -> bool:
        """Runs the script in a copy of the source, unless it has succeeded there before."""
        if not (stamp := self.folder / "built").exists():
            shutil.rmtree(self.folder, ignore_errors=True)
            shutil.copytree(source, self.path, symlinks=True)
            edit(self.path)
            for name, command in (("cc", self.tool.cc), ("c++", self.tool.cxx)):
                (self.folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
                (self.folder / name).chmod(0o755)
            if self._call(script, "build", {}, 1800) == 0:
                stamp.touch()
        return stamp.exists()

    def test(self, options: str = "", limit: int = 300, **variables: str) -> Run:
        logs = self.folder / "logs"
        shutil.rmtree(logs, ignore_errors=True)
        logs.mkdir()
        options += f":log_path={logs}/log"
        options += ":detect_leaks=0" if self.project.is_extension else ""
        variables |= {f"{name}_OPTIONS": options for name in _VARIABLES}
        variables |= {"MUTANT_VALGRIND_LOG": f"{logs}/%p"} if self.tool.name == "valgrind" else {}
        status = self._call(self.project.test, "test", variables, limit)
        if self.tool.name == "valgrind":
            texts = (log.read_text(errors="replace") for log in logs.iterdir())
            uses = {place for text in texts for place in _VALGRINDS_USE.findall(text)}
            return Run(status, sorted(f"{UNINITIALIZED} {place}" for place in uses))
        if self.tool.name == "stock-type":  # TySan ignores log_path, and can print without end
            outputs = [self.folder / "test.err", *self.path.rglob("LastTest.log*")]
            for number, path in enumerate(outputs):
                with path.open("rb") as output:
                    (logs / str(number)).write_bytes(output.read(_MOST_OUTPUT))
        symbolizer = Symbolizer(lambda: find_toolchain().tool("llvm-symbolizer"), [])
        found = collect(Logs(), [logs], symbolizer).values()
        places = ((each.kind, each.location) for each in found)
        names = {f"{kind} {Path(at.file).name}:{at.line}" if at else kind for kind, at in places}
        return Run(status, sorted(names))

    def _call(self, script: str, log: str, variables: dict[str, str], limit: int) -> int:
        variables = variables | {
            "CC": f"{self.folder}/cc", "CXX": f"{self.folder}/c++", "CFLAGS": FLAGS,
            "CXXFLAGS": FLAGS, "PYTHON": sys.executable, "LAUNCH": self.tool.launch,
        }  # fmt: skip
        command = ["bash", "-o", "pipefail", "-ec", script]
        return steps.call(command, self.path, variables, self.folder / log, limit)


def prepared(project: Project, output: Path) -> Path:
    tree = Tree(project, native(), output / project.name / "prepared")
    if not tree.make(project.sources(), project.prepare):
        raise SystemExit(f"{project.name} could not be prepared: see {tree.folder}/build.err.")
    return tree.path

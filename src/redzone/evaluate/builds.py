"""Builds a project with one compiler, in a copy of its sources."""

import json
import re
import shlex
import shutil
import subprocess
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from redzone.driver.launchers import command_of
from redzone.evaluate import sources, steps
from redzone.evaluate.manifest import Column, Manifest, Project
from redzone.evaluate.steps import Record
from redzone.modes import Mode
from redzone.toolchain import runtime
from redzone.toolchain.cache import cached
from redzone.toolchain.find import find_toolchain

_MEASURE = Path(__file__).with_name("measure.c")


class Compiler(NamedTuple):
    label: str
    cc: str
    cxx: str


def native() -> Compiler:
    toolchain = find_toolchain()
    return Compiler("native", *(shlex.join(toolchain.command(cxx=cxx)) for cxx in (False, True)))


def stock(mode: Mode) -> Compiler:
    _, cc, cxx = native()
    if not mode.sanitizers:
        return native()
    flag = " ".join([f"-fsanitize={mode.stock_sanitizers}", *mode.stock_flags])
    return Compiler(f"stock {mode.stock_sanitizers}", f"{cc} {flag}", f"{cxx} {flag}")


def ours(column: Column) -> Compiler:
    if column.cc:
        return Compiler(column.name, f"{column.cc} {column.flags}", f"{column.cxx} {column.flags}")
    runtime.program_inputs(find_toolchain(), column.mode)  # or the first build would pay for it
    mode = f"--mode={column.mode.name}"
    commands = ([*command_of(compiler), mode] for compiler in ("redzone-cc", "redzone-c++"))
    return Compiler(column.name, *(f"{shlex.join(words)} {column.flags}" for words in commands))


@cache
def _version_of(command: str) -> bytes:
    return subprocess.run(
        f"{command} --version", shell=True, capture_output=True, check=False
    ).stdout


@cache
def _measuring_program() -> Path:
    def compile_it(folder: Path, _: Path) -> None:
        subprocess.run(
            [*find_toolchain().command(), _MEASURE, "-o", folder / "measure"], check=True
        )

    return cached(f"measure-{steps.digest(_MEASURE.read_bytes())}", compile_it) / "measure"


class Build:
    def __init__(
        self, manifest: Manifest, project: Project, level: str, compiler: Compiler, output: Path
    ) -> None:
        self.manifest, self.project, self.compiler = manifest, project, compiler
        self._output, self._source = output, sources.folder_of(project)
        self._flags = f"{level} {manifest.flags}"
        identity = steps.digest(
            project.build, project.binary, sources.stamp_of(project, output),
            self._flags, compiler[1:], _version_of(compiler.cc),
        )  # fmt: skip
        title = re.sub(r"[^\w.+]+", "-", f"{project.name} {level} {compiler.label}")[:100]
        self.folder = output / "builds" / f"{title}-{identity}"
        self.record: Record = {}

    def make(self) -> None:
        self.record = steps.once(self.folder / "build.json", self._make)

    def measure(self, command: str, log: Path, variables: dict[str, str], limit: int) -> Record:
        """Run a command of the manifest in the build's folder."""
        variables = variables | {
            "CC": str(self.folder / "cc"),
            "CXX": str(self.folder / "c++"),
            "CFLAGS": self._flags,
            "CXXFLAGS": self._flags,
            "MANIFEST_DIR": str(self.manifest.folder),
        }
        usage = Path(f"{log}.usage")
        usage.write_text("0 0 0")
        words = [str(_measuring_program()), str(usage), "bash", "-ec", command]
        status = steps.call(words, self.folder / "tree", variables, log, limit)
        seconds, kib, pss = map(float, usage.read_text().split())
        return {"status": status, "seconds": seconds, "mib": kib / 1024, "pss_mib": pss / 1024}

    def _make(self) -> Record:
        shutil.rmtree(self.folder, ignore_errors=True)
        tree, log, pruned = (
            self.folder / "tree",
            self.folder / "build",
            self.folder / "pruned.jsonl",
        )
        tree.mkdir(parents=True)
        if self._source:
            ignore = partial(sources.left_out, output=self._output)
            shutil.copytree(self._source, tree, symlinks=True, ignore=ignore, dirs_exist_ok=True)
        # Build systems want a compiler to be one word.
        for name, command in (("cc", self.compiler.cc), ("c++", self.compiler.cxx)):
            (self.folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            (self.folder / name).chmod(0o755)
        pruned.touch()
        variables = {"REDZONE_PRUNE_LOG": str(pruned)}
        done = self.measure(self.project.build, log, variables, self.manifest.timeout)
        if done["status"]:
            failure = f"the {self.compiler.label} build {steps.describe(done['status'])}"
            return {"failure": f"{failure}: see {log.relative_to(self._output)}.err"}
        units = [*map(json.loads, pruned.read_text().splitlines())]
        size = _loaded_size(tree / self.project.binary)
        return {"seconds": done["seconds"], "bytes": size, "checks": _total(units)}


def _total(units: list[Record]) -> dict[str, int]:
    """With keys such as `all` and `READ removed`."""
    total: dict[str, int] = {}
    for sanitizer in (each for unit in units for each in unit["sanitizers"].values()):
        for use, figures in sanitizer["classes"].items():
            for name, count in figures.items():
                for key in (name, f"{use} {name}"):
                    total[key] = total.get(key, 0) + count
    return total


def _loaded_size(binary: Path) -> int | None:
    """Of its code and data. Debug information would swamp those."""
    if not (program := find_toolchain().tool("llvm-size")):
        return None
    done = subprocess.run([program, binary], capture_output=True, check=False)
    return None if done.returncode else sum(map(int, done.stdout.splitlines()[1].split()[:2]))

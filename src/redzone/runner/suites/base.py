"""What the kinds of suite share: a test, and the folder in which one mode is built."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from redzone.driver.arguments import parse
from redzone.driver.digest import signature
from redzone.driver.launchers import ARCHIVERS, ENTRY_POINTS, write_launcher
from redzone.driver.objects import modes_in
from redzone.errors import RedzoneError
from redzone.modes import Mode
from redzone.report.results import Outcome
from redzone.runner.processes import Ending, Processes
from redzone.runner.settings import Settings
from redzone.toolchain.find import find_toolchain
from redzone.toolchain.machines import emulated, host

DEFAULT_TIMEOUT = 300
_STAMP = "redzone-build"

Patterns = tuple[re.Pattern[bytes], ...]


class Obstacle(NamedTuple):
    """Why a test, or a whole suite, does not run."""

    outcome: Outcome
    reason: str
    output: str = ""


@dataclass(frozen=True)
class Test:
    name: str
    command: Sequence[str]
    folder: Path
    variables: dict[str, str | None] = field(default_factory=dict)  # None removes one
    timeout: float = DEFAULT_TIMEOUT
    make_ready: Callable[[], Obstacle | None] = lambda: None
    explain_failure: Callable[[], Outcome] = lambda: Outcome.FAILED
    # How it passes
    will_fail: bool = False
    may_crash: bool = False  # as its way to fail
    skip_status: int | None = None
    error_status: int | None = None  # which fails even a test that should fail
    speaks_tap: bool = False
    passes_on: Patterns = ()  # one of which must occur, whatever its status
    fails_on: Patterns = ()
    skips_on: Patterns = ()
    # When it may run
    after: frozenset[str] = frozenset()
    setups: frozenset[str] = frozenset()  # which must have passed
    cleanups: frozenset[str] = frozenset()
    locks: frozenset[str] = frozenset()
    is_serial: bool = False

    def hindered_by(self, obstacle: Obstacle) -> "Test":
        return replace(self, make_ready=lambda: obstacle)


class Suite(NamedTuple):
    tests: list[Test]
    obstacle: Obstacle | None = None  # though some tests may still run
    copy: Path | None = None  # of the sources, which was built in their place


class Workshop:
    """One mode's build folder, with compilers that need no flags."""

    def __init__(self, settings: Settings, mode: Mode, processes: Processes) -> None:
        self.settings, self.mode, self._processes = settings, mode, processes
        self.folder = settings.build_root / mode.name
        self.bin, self.build = self.folder / "bin", self.folder / "build"
        request = parse(settings.compiler_flags(mode))
        self.toolchain = find_toolchain(mode, request.machine)
        self.is_cross = self.toolchain.machine != host()
        self._renew_if_stale(signature(request, self.toolchain))
        cc, cxx, dc = (str(self.bin / name) for name in ENTRY_POINTS)
        self.environment = os.environ | {
            "CC": cc, "CXX": cxx, "DC": dc, "REDZONE_MODE": mode.name,
            "REDZONE_CLANG": str(self.toolchain.clang),
            # A cache cannot see the flags that are inside our compilers.
            "CCACHE_DISABLE": "1", "SCCACHE_RECACHE": "1",
            # configure runs programs of its own, whose findings are no test's.
            "REDZONE_TEST_LOG": os.devnull,
        }  # fmt: skip

    def _renew_if_stale(self, digest: str) -> None:
        """A build system sees neither a new redzone nor the flags that are inside our compilers."""
        settings, stamp = self.settings, self.folder / _STAMP
        facts = ascii([
            digest, self.toolchain, settings.folder, bool(settings.command), settings.configure,
            settings.compiler_flags(self.mode), settings.d_flags, os.environ.get("REDZONE_LDC"),
        ])  # fmt: skip
        if stamp.is_file() and stamp.read_text(errors="replace") != facts:
            shutil.rmtree(self.folder)
        elif not stamp.is_file() and self.folder.exists() and any(self.folder.iterdir()):
            raise RedzoneError(f"{self.folder} is not redzone's. Choose another --build-dir.")
        self.folder.mkdir(exist_ok=True)
        stamp.write_text(facts)
        for folder in (self.bin, self.build):
            folder.mkdir(exist_ok=True)
        for name in ENTRY_POINTS:
            if not (self.bin / name).exists():
                flags = settings.compiler_flags(self.mode, for_d="ldc" in name)
                write_launcher(self.bin, name, flags)
        for name in ARCHIVERS:  # CMake looks for them beside the compiler
            write_launcher(self.bin, name, ())

    def emulator(self) -> list[str]:
        """The words before a program that was built here."""
        return emulated(self.toolchain.machine, [], {}) if self.is_cross else []

    def call(self, *command: str | Path, folder: Path | None = None) -> Ending:
        _require(str(command[0]))
        return self._processes.run([*map(str, command)], folder or self.build, self.environment)

    def ask(self, *command: str | Path) -> bytes:
        """All that a command prints."""
        _require(str(command[0]))
        done = subprocess.run(
            command, cwd=self.build, env=self.environment,
            stdin=subprocess.DEVNULL, capture_output=True, check=False,
        )  # fmt: skip
        if done.returncode:
            cause = (done.stderr or done.stdout).decode(errors="replace").strip()
            raise RedzoneError(f"`{shlex.join(map(str, command))}` failed: {cause}")
        return done.stdout

    def build_and_list(self, build: Sequence[str], listed: Callable[[], list[Test]]) -> Suite:
        """After a failure, an old program must not pass for the one that did not build."""
        ending = self.call(*build)
        programs = (
            {test.name: self._programs_of(test) for test in listed()} if ending.status else {}
        )
        for path in {path for paths in programs.values() for path in paths}:
            path.unlink()
        if any(programs.values()):
            ending = self.call(*build)
        obstacle = not_built("the build failed", ending) if ending.status else None
        missing = obstacle or Obstacle(
            Outcome.NOT_BUILT, "its program is missing. Name the target that builds it in --targets"
        )

        def is_missing(test: Test) -> bool:
            own = [Path(word) for word in test.command[:1] if word.startswith(f"{self.build}/")]
            return not test.command or not all(
                map(Path.exists, [*own, *programs.get(test.name, ())])
            )

        return Suite([t.hindered_by(missing) if is_missing(t) else t for t in listed()], obstacle)

    def _programs_of(self, test: Test) -> list[Path]:
        words = [*test.command, *filter(None, test.variables.values())]
        paths = (Path(os.path.normpath(test.folder / word)) for word in words)
        return [
            path
            for path in paths
            if path.is_relative_to(self.build) and os.path.isfile(path) and any(modes_in(str(path)))
        ]


def not_built(reason: str, ending: Ending) -> Obstacle:
    return Obstacle(Outcome.NOT_BUILT, reason, ending.output)


def _require(program: str) -> None:
    if not shutil.which(program):
        raise RedzoneError(f"this project needs {program}, which is not installed.")

"""Runs the tests of one mode, each with a log of its own for its findings."""

import fcntl
import mmap
import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from redzone.modes import MSAN
from redzone.report import test_log
from redzone.report.baseline import Baseline
from redzone.report.collect import collect
from redzone.report.finding import Finding, Stack
from redzone.report.logs import Logs
from redzone.report.results import Outcome, Result
from redzone.report.symbols import Symbolizer
from redzone.runner import processes
from redzone.runner.probe import MSAN_AND_CXX
from redzone.runner.suites.base import Obstacle, Test, Workshop
from redzone.runner.tap import Tally
from redzone.runner.verdict import verdict

_GRACE = 3  # seconds for the processes that outlive their tests, once all tests have ended
_EVERY_BLOCK = "sample_rate=1:max_simultaneous_allocations=4096"


class Answer(NamedTuple):
    result: Result
    findings: dict[str, Finding]


class _Ended(NamedTuple):
    result: Result
    log: Path
    size: int  # of the log, as it was read
    session: int


class Trial:
    def __init__(
        self,
        workshop: Workshop,
        runner: processes.Processes,
        scratch: Path,
        known: Baseline,
        copy: Path | None,
    ) -> None:
        """`copy` stands for the sources."""
        self._workshop, self._runner, self._scratch = workshop, runner, scratch
        self._known, self._copy = known, copy
        self._ended: dict[str, _Ended] = {}
        self._have_passed: set[str] = set()
        self._environment = os.environ | {
            "REDZONE_FORMAT": "text",  # with clang's wording, its runtimes would bypass the log
            "REDZONE_MODE": workshop.mode.name,
            "SCUDO_OPTIONS": f"{_EVERY_BLOCK}:{os.environ.get('SCUDO_OPTIONS', '')}",
        }
        if workshop.settings.baseline:  # or a known finding would hide the test's own status
            options = os.environ.get("REDZONE_OPTIONS", "")
            self._environment["REDZONE_OPTIONS"] = f"{options}:exitcode=0:abort_on_error=0"

    def run(self, test: Test) -> Answer:
        settings, mode = self._workshop.settings, self._workshop.mode
        result = Result(test.name, mode.name, Outcome.PASSED)
        result.reproduce = settings.reproducing(mode, test.name)
        if obstacle := self._obstacle(test):
            outcome, reason, output = obstacle
            return Answer(replace(result, outcome=outcome, reason=reason, output=output), {})
        fd, log = tempfile.mkstemp(dir=self._scratch)
        tap = Tally() if test.speaks_tap else None
        try:
            ending = self._start(test, fd, log, tap)
        except OSError as error:
            reason = f"it could not be started: {error.filename}: {error.strerror}"
            return Answer(replace(result, outcome=Outcome.FAILED, reason=reason), {})
        finally:
            os.close(fd)
        result.outcome, result.reason = verdict(test, ending, tap)
        result.seconds, result.status = round(ending.seconds, 3), ending.status
        if result.outcome in (Outcome.PASSED, Outcome.SKIPPED):  # as CTest judges a setup
            self._have_passed.add(test.name)
        if result.outcome != Outcome.PASSED:
            result.output = ending.output
        self._ended[test.name] = _Ended(result, Path(log), os.stat(log).st_size, ending.session)
        return self._with_findings(self._ended[test.name])

    def _obstacle(self, test: Test) -> Obstacle | None:
        if failed := test.setups - self._have_passed:
            return Obstacle(Outcome.SKIPPED, f"its setup {min(failed)} did not pass")
        if obstacle := test.make_ready():
            return obstacle
        is_unasked = self._workshop.mode == MSAN and not self._workshop.settings.modes()[MSAN]
        if is_unasked and _uses_cxx_library(test.command[0]):
            return Obstacle(Outcome.UNAVAILABLE, MSAN_AND_CXX)
        return None

    def _start(self, test: Test, fd: int, log: str, tap: Tally | None) -> processes.Ending:
        # A program that has sandboxed itself cannot open the log, but can write to this.
        fcntl.fcntl(fd, fcntl.F_SETFL, os.O_APPEND)
        ours = {test_log.VARIABLE: log, "REDZONE_RECORDS": f"{fd}:{os.fstat(fd).st_ino}"}
        variables = self._environment | test.variables | ours
        return self._runner.run(
            test.command,
            test.folder,
            {name: value for name, value in variables.items() if value is not None},
            timeout=self._workshop.settings.timeout or test.timeout,
            patterns=(*test.passes_on, *test.fails_on, *test.skips_on),
            on_stdout=tap.feed if tap else None,
            log=log,
            inherited=[fd],
        )

    def _with_findings(self, ended: _Ended) -> Answer:
        if not ended.size:
            return Answer(ended.result, {})
        symbolizer = Symbolizer(lambda: self._workshop.toolchain.tool("llvm-symbolizer"))
        found = collect(Logs(), [ended.log], symbolizer)
        new = {key: finding for key, finding in found.items() if not self._known.holds(finding)}
        for finding in new.values():
            finding.change_stacks(self._in_sources)
        result = replace(ended.result, findings={key: f.occurrences for key, f in new.items()})
        if new:
            kinds = dict.fromkeys(finding.kind for finding in new.values())
            result.outcome, result.reason = Outcome.FINDING, ", ".join(kinds)
        elif found and result.outcome == Outcome.PASSED:
            result.outcome = Outcome.KNOWN
        return Answer(result, new)

    def _in_sources(self, stack: Stack) -> Stack:
        def original(file: str) -> str:
            if not self._copy or not Path(file).is_relative_to(self._copy):
                return file
            path = self._workshop.settings.folder / Path(file).relative_to(self._copy)
            return str(path) if os.path.exists(path) else file

        return tuple(frame._replace(file=original(frame.file)) for frame in stack)

    def finish(self, *, waits: bool) -> list[Answer]:
        """End what the tests left running, such as a fixture's server, and take its findings."""
        ended = [*self._ended.values()]
        sessions, logs = {e.session for e in ended if e.session}, {str(e.log) for e in ended}
        deadline = time.monotonic() + _GRACE * waits
        while time.monotonic() < deadline and processes.survivors(sessions, logs):
            time.sleep(0.05)
        processes.end(sessions, logs)
        sizes = ((each, each.log.stat().st_size) for each in ended)
        return [self._with_findings(e._replace(size=size)) for e, size in sizes if size > e.size]


def _uses_cxx_library(program: str) -> bool:
    if not os.path.isfile(program) or not os.path.getsize(program):
        return False
    with open(program, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as contents:
        return contents.find(b"libstdc++.so") >= 0

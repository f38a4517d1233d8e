"""One run of `redzone test`: each mode in turn."""

import contextlib
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import filelock

from redzone.errors import RedzoneError
from redzone.modes import Mode
from redzone.report.baseline import Baseline
from redzone.report.results import WHOLE_SUITE, Outcome, Result, Results
from redzone.runner import probe, schedule
from redzone.runner.processes import Processes
from redzone.runner.progress import Progress
from redzone.runner.settings import Settings
from redzone.runner.suites import preparer_for
from redzone.runner.suites.base import Obstacle, Suite, Test, Workshop
from redzone.runner.trial import Trial


class Session:
    def __init__(self, settings: Settings, known: Baseline) -> None:
        self._settings, self._known, self._modes = settings, known, settings.modes()
        self._processes, self._progress = Processes(), Progress()
        self._counts: list[tuple[int, int]] = []  # of each mode's tests: all, and those that match
        self.results = Results(
            [mode.name for mode in self._modes],
            {mode.name for mode, is_named in self._modes.items() if not is_named},
            {settings.shard_numbers()},
        )

    def run(self) -> None:
        """If it is interrupted, the results so far stay."""
        with self._progress, ThreadPoolExecutor(self._settings.jobs) as pool:
            try:
                for mode in self._modes:
                    self._run_mode(mode, pool)
            except BaseException:
                self.results.is_interrupted = True
                self._processes.stop()
                raise
        if self._counts and not any(matching for _, matching in self._counts):
            self._explain_emptiness()

    def _explain_emptiness(self) -> None:
        settings = self._settings
        if any(count for count, _ in self._counts):
            raise RedzoneError(f"no test's name matches {' or '.join(map(repr, settings.filter))}.")
        raise RedzoneError(
            f"there are no tests in {settings.path}. It takes a CMake or Meson project, C, C++ or "
            "D files, or a command after --, as in `redzone test -- make check`."
        )

    def _run_mode(self, mode: Mode, pool: ThreadPoolExecutor) -> None:
        settings = self._settings
        self._progress.begin(f"{mode.name}: building")
        if problem := probe.problem_with(mode, "c", settings.target):
            self._stop_mode(mode, Obstacle(Outcome.UNAVAILABLE, problem))
            return
        with self._locked(mode), tempfile.TemporaryDirectory(prefix="redzone-") as scratch:
            workshop = Workshop(settings, mode, self._processes)
            suite = preparer_for(settings)(workshop)
            if suite.obstacle:
                self._stop_mode(mode, suite.obstacle)
            tests = self._chosen(suite, mode)
            if not tests:
                return
            self._progress.begin(f"{mode.name}: {len(tests)} test(s)", len(tests))
            trial = Trial(workshop, self._processes, Path(scratch), self._known, suite.copy)
            has_ended = False
            try:
                for result, findings in schedule.run_in_order(
                    tests, trial.run, pool, settings.jobs
                ):
                    self.results.add(result, findings)
                    self._progress.show(result)
                has_ended = True
            finally:
                for result, findings in trial.finish(waits=has_ended):
                    self.results.add(result, findings)

    def _stop_mode(self, mode: Mode, obstacle: Obstacle) -> None:
        result = Result(WHOLE_SUITE, mode.name, obstacle.outcome, obstacle.reason)
        result.output, result.reproduce = obstacle.output, self._settings.reproducing(mode)
        self.results.add(result)
        self._progress.show(result)

    def _chosen(self, suite: Suite, mode: Mode) -> list[Test]:
        tests = schedule.with_distinct_names(suite.tests)
        matching = schedule.matching(tests, self._settings.filter)
        if not suite.obstacle:
            self._counts.append((len(tests), len(matching)))
        index, count = self._settings.shard_numbers()
        if self._settings.command:  # there is one test, so the modes are dealt out
            index -= [*self._modes].index(mode)
        return schedule.with_fixtures(schedule.of_shard(matching, index - 1, count), tests)

    @contextlib.contextmanager
    def _locked(self, mode: Mode) -> Iterator[None]:
        root = self._settings.build_root
        try:
            if not root.exists():
                root.mkdir(parents=True, exist_ok=True)
                (root / ".gitignore").write_text("*\n")
            lock = filelock.FileLock(root / f".{mode.name}.lock")
            lock.acquire()
        except OSError as error:
            raise RedzoneError(
                f"cannot build in {root}: {error.strerror}. Choose another --build-dir."
            ) from None
        try:
            yield
        finally:
            lock.release()

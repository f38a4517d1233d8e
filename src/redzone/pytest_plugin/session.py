"""Turns each finding into a failure of the test, or the import, during which it came."""

import ctypes
import faulthandler
import os
import signal
from collections.abc import Generator
from pathlib import Path
from typing import Any, Literal

import pytest

from redzone.pytest_plugin import FOLDER
from redzone.pytest_plugin.findings import Log
from redzone.pytest_plugin.journal import Journal, is_whole
from redzone.report import test_log

_STACK_SIGNAL = signal.SIGRTMAX - 1
_OWNER = "REDZONE_PYTEST_OWNER"  # the process that the supervisor has started


def join(config: pytest.Config) -> None:
    folder, worker = Path(os.environ[FOLDER]), os.environ.get("PYTEST_XDIST_WORKER")
    is_owner = os.environ.setdefault(_OWNER, str(os.getpid())) == str(os.getpid())
    # Any other pytest is one that a test runs, whose findings are that test's.
    if "PYTEST_CURRENT_TEST" not in os.environ and (is_owner or worker):
        if is_owner:  # first, to take what the process before has left in the log
            config.pluginmanager.register(_Survivor(folder, config))
        config.pluginmanager.register(_Watcher(folder, worker or "main"))


class _Watcher:
    def __init__(self, folder: Path, name: str) -> None:
        self._log = Log(folder, name)
        self._path = ctypes.create_string_buffer(os.fsencode(self._log.path))
        self._begin = ctypes.CDLL(None)["__redzone_begin_test"]
        os.environ[test_log.VARIABLE] = str(self._log.path)  # for the programs that tests start
        stacks = os.open(self._log.path, os.O_WRONLY | os.O_APPEND)
        faulthandler.register(_STACK_SIGNAL, stacks, all_threads=False)
        self._begin(self._path, _STACK_SIGNAL)
        _KEPT.append(self)

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self) -> None:
        faulthandler.disable()  # its handlers would stand before the runtime's, which say more

    def pytest_runtest_logstart(self) -> None:
        self._begin(self._path, _STACK_SIGNAL)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        self._add_findings((yield).get_result())

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self) -> Generator[None, Any, None]:
        self._add_findings((yield).get_result())

    def _add_findings(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        if text := self._log.take():
            own = f"{report.longreprtext}\n\n" * report.failed
            report.outcome, report.longrepr = "failed", _failure(own + text)
            vars(report).pop("wasxfail", None)  # a test may be expected to fail, but not like this


# The runtime has the address of a watcher's path for as long as the process lives.
_KEPT: list[_Watcher] = []


class _Survivor:
    """Goes on after a crash: of one of xdist's workers, or of the process before this one."""

    def __init__(self, folder: Path, config: pytest.Config) -> None:
        self._folder = folder
        self._config = config
        self._journal = Journal(folder)
        self._earlier = self._journal.reports()
        self._crash = Log(folder, "main").take()
        self._running = ""

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, report: Any) -> None:
        if text := Log(self._folder, report.node.gateway.id).take():
            report.longrepr = _failure(text)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool | None:
        hook, earlier = item.ihook, self._earlier.get(item.nodeid)
        if earlier is None:
            self._running = item.nodeid
            self._journal.begin(item.nodeid)
            return None
        restore = self._config.hook.pytest_report_from_serializable
        reports = [restore(config=self._config, data={**data}) for data in earlier]
        self._running = ""
        hook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        for report in reports:
            hook.pytest_runtest_logreport(report=report)
        if not is_whole(earlier):
            self._running = item.nodeid
            self._report_crash(item, {report.when for report in reports})
        hook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    def _report_crash(self, item: pytest.Item, done: set[str]) -> None:
        phases: tuple[Literal["setup", "call", "teardown"], ...] = "setup", "call", "teardown"
        crashed = next(phase for phase in phases if phase not in done)
        for phase in dict.fromkeys([crashed, phases[-1]]):
            failure = _failure(self._crash) if phase == crashed else None
            outcome: Literal["failed", "passed"] = "failed" if failure else "passed"
            item.ihook.pytest_runtest_logreport(
                report=pytest.TestReport(item.nodeid, item.location, {}, outcome, failure, phase)
            )

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.nodeid == self._running:
            data = self._config.hook.pytest_report_to_serializable(
                config=self._config, report=report
            )
            self._journal.add(report.nodeid, data)


def _failure(text: str) -> str:
    """With a first line for pytest's summary to show."""
    summaries = (line for line in text.splitlines() if line.startswith("SUMMARY: "))
    return f"redzone: {next(summaries, '').rpartition('Sanitizer: ')[2]}\n\n{text}"

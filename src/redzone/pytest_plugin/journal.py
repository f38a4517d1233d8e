"""The reports of the tests so far, so that a run which starts again need not repeat them."""

import json
from pathlib import Path
from typing import Any

Report = dict[str, Any]


class Journal:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "journal"
        self._path.touch()

    def begin(self, test: str) -> None:
        self._add(test, None)

    def add(self, test: str, report: Report) -> None:
        self._add(test, report)

    def reports(self) -> dict[str, list[Report]]:
        """Of each test that has begun, in that order."""
        reports: dict[str, list[Report]] = {}
        for test, report in map(json.loads, self._path.read_bytes().splitlines()):
            reports.setdefault(test, []).extend(filter(None, [report]))
        return reports

    def unfinished(self) -> str | None:
        """The test that was running when its process ended."""
        return next(
            (test for test, reports in self.reports().items() if not is_whole(reports)), None
        )

    def _add(self, test: str, report: Report | None) -> None:
        with self._path.open("a", encoding="ascii") as file:
            file.write(json.dumps([test, report], default=str) + "\n")


def is_whole(reports: list[Report]) -> bool:
    return any(report.get("when") == "teardown" for report in reports)

"""From saved logs to their distinct findings."""

from collections.abc import Iterator
from pathlib import Path

from redzone.report import merge, naming
from redzone.report.finding import Finding
from redzone.report.logs import Logs
from redzone.report.symbols import Symbolizer, files_in


def collect(logs: Logs, paths: list[Path], symbolizer: Symbolizer) -> dict[str, Finding]:
    """By fingerprint. Only findings that still need names are all held at once."""

    def named() -> Iterator[Finding]:
        unnamed: list[list[Finding]] = []  # by file, since only one process's leaks add up
        for file in files_in(paths):
            unnamed.append([])
            for finding in logs.read(file):
                if finding.needs_names:
                    unnamed[-1].append(finding)
                else:
                    yield finding
        together = [finding for findings in unnamed for finding in findings]
        naming.symbolize(together, symbolizer)
        naming.finish(together)
        for findings in unnamed:
            yield from merge.join_leaks(findings)

    return merge.distinct(named())

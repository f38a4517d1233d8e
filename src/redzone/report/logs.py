"""Finds the raw records in a saved log, among whatever else the program printed."""

import json
import sys
from pathlib import Path

from redzone.errors import RedzoneError
from redzone.report.records import VERSION_KEY, Record

_RECORD = f'{{"{VERSION_KEY}"'
_FINDINGS = ("==redzone ERROR", '{"tool": "redzone"')


def read_records(path: Path) -> list[Record]:
    """A log that shows a finding is never taken for a clean one."""
    records = []
    problem = ""
    source = sys.stdin.fileno() if str(path) == "-" else path
    with open(source, encoding="utf-8-sig", errors="surrogateescape") as log:
        for number, line in enumerate(log, 1):
            if (start := line.find(_RECORD)) >= 0:
                try:
                    records.append(json.JSONDecoder().raw_decode(line, start)[0])
                except (ValueError, RecursionError):
                    print(f"redzone: warning: {path}:{number}: damaged record.", file=sys.stderr)
                    problem = "no whole record. Each must be on one line, as it was printed"
            elif any(mark in line for mark in _FINDINGS):
                problem = problem or "findings that are explained already, and no raw record"
    if problem and not records:
        raise RedzoneError(f"{path} has {problem}.")
    return records

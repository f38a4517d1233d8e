"""Finds the raw records in a saved log, among whatever else the program printed."""

import json
import sys
from pathlib import Path

from redzone.report.records import VERSION_KEY, Record

_START = f'{{"{VERSION_KEY}"'


def read_records(path: Path) -> list[Record]:
    records = []
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as log:
        for number, line in enumerate(log, 1):
            if (start := line.find(_START)) < 0:
                continue
            try:
                records.append(json.loads(line[start:]))
            except (ValueError, RecursionError):
                print(
                    f"redzone: warning: {path}:{number}: this record is damaged.", file=sys.stderr
                )
    return records

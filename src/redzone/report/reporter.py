"""The program that a checked process starts: raw records on stdin, a report on stderr."""

import json
import sys

from redzone.report import formats
from redzone.report.records import findings_from
from redzone.report.symbols import Symbolizer


def explain(records: bytes, symbolizer: str | None) -> None:
    parsed = [json.loads(line.decode(errors="surrogateescape")) for line in records.splitlines()]
    is_symbolized = formats.setting("REDZONE_SYMBOLIZE") != "0"
    formats.write(
        findings_from(parsed, Symbolizer(symbolizer if is_symbolized else None)), sys.stderr
    )


def main() -> None:
    symbolizer, *flags = sys.argv[1:]
    explain(sys.stdin.buffer.read(), None if "--raw-frames" in flags else symbolizer)

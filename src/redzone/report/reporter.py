"""The program that a checked process starts: raw records on stdin, a report on stderr."""

import json
import sys

from redzone.report import formats, text
from redzone.report.records import STACK_TRACE, findings_from
from redzone.report.symbols import Symbolizer


def explain(records: bytes, symbolizer: str | None) -> None:
    parsed = [json.loads(line.decode(errors="surrogateescape")) for line in records.splitlines()]
    is_symbolized = formats.setting("REDZONE_SYMBOLIZE") != "0"
    findings = findings_from(parsed, Symbolizer(symbolizer if is_symbolized else None))
    for asked_for in (finding for finding in findings if finding.kind == STACK_TRACE):
        sys.stderr.write(text.render_stack(asked_for.stack))
    formats.write([finding for finding in findings if finding.kind != STACK_TRACE], sys.stderr)


def main() -> None:
    symbolizer, *flags = sys.argv[1:]
    explain(sys.stdin.buffer.read(), None if "--raw-frames" in flags else symbolizer)

"""The program that a checked process starts. runtime/findings/reporter.c is the other end.

    stdin    raw records, a line of settings, and what the last run asked to have remembered
    stdout   a line with the numbers of the suppressed records, and what to remember next

If any record is suppressed, nothing is printed: the runtime sends again what is still a finding.
"""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from redzone.errors import RedzoneError, printable, warn
from redzone.report import formats, merge, naming, races
from redzone.report.finding import RACE, Finding
from redzone.report.formats import json_lines
from redzone.report.records import STACK_TRACE, VERSION_KEY, read_finding, read_findings
from redzone.report.symbols import Symbolizer
from redzone.report.test_log import add_to_test_log

Settings = dict[str, Any]

_RACE_KEY = "race "  # before a fingerprint, so that races can be counted


def explain(records: bytes, symbolizer: str | None) -> None:
    """For `run` and `exec`, which explain afterwards what a sandboxed program could not."""
    findings = [
        finding for line in _lines_of(records) for finding in read_findings(json.loads(line))
    ]
    _symbolize(findings, symbolizer)
    kept = _finish([f for f in findings if not races.is_ordered_by_library(f)])
    add_to_test_log(formats.render([*kept.values()], "json"))
    _show([*kept.values()], formats.chosen(), "")
    _close([*kept], formats.chosen(), "")


def main() -> None:
    lines = _lines_of(sys.stdin.buffer.read())
    count = next(n for n, line in enumerate(lines) if not line.startswith(f'{{"{VERSION_KEY}"'))
    records = [*map(json.loads, lines[:count])]
    findings = [finding for record in records for finding in read_findings(record)]
    settings, memory = json.loads(lines[count]), lines[count + 1 :]
    _symbolize(findings, sys.argv[1] if settings["symbolize"] else None)
    suppressed = _suppressed(findings, settings)
    if any("report" in record for record in records):  # clang's text cannot be sent again in part
        if not findings:
            sys.stderr.writelines(record["report"] for record in records)
        kept = dict(enumerate(findings)).items()
        findings = [finding for number, finding in kept if number not in suppressed]
        suppressed = [] if findings else suppressed
    if not suppressed:
        memory = _report(_finish(findings), settings, memory)
    print("".join(f"{number} " for number in suppressed), *memory, sep="\n")


def _lines_of(data: bytes) -> list[str]:
    return [line.decode(errors="surrogateescape") for line in data.splitlines()]


def _symbolize(findings: list[Finding], program: str | None) -> None:
    is_wanted = formats.setting("REDZONE_SYMBOLIZE") != "0"
    naming.symbolize(findings, Symbolizer(lambda: program if is_wanted else None))


def _suppressed(findings: list[Finding], settings: Settings) -> list[int]:
    is_covered = _rules_of(settings)
    return [n for n, f in enumerate(findings) if races.is_ordered_by_library(f) or is_covered(f)]


def _rules_of(settings: Settings) -> Callable[[Finding], bool]:
    if not settings["suppressions"] and not settings["default_suppressions"]:
        return lambda _: False
    from redzone.report.suppressions import Suppressions, read_suppressions  # noqa: PLC0415
    from redzone.rules import lines_of  # noqa: PLC0415

    try:
        lines = lines_of(settings["default_suppressions"], "the program's default suppressions")
        for path in dict.fromkeys(settings["suppressions"]):
            lines += read_suppressions(Path(path))
        return Suppressions(lines).cover
    except RedzoneError as error:
        print(f"redzone: error: {printable(str(error))} Nothing is suppressed.", file=sys.stderr)
        return lambda _: False


def _finish(findings: list[Finding]) -> dict[str, Finding]:
    """A stack that the program asked to see is printed here, and is no finding."""
    naming.finish(findings)
    for asked_for in (finding for finding in findings if finding.kind == STACK_TRACE):
        from redzone.report.formats.text import render_stack  # noqa: PLC0415

        sys.stderr.write(render_stack(asked_for.stack))
    distinct = merge.distinct(merge.join_leaks([f for f in findings if f.kind != STACK_TRACE]))
    return {_RACE_KEY * (f.kind == RACE) + key: f for key, f in distinct.items()}


def _report(findings: dict[str, Finding], settings: Settings, memory: list[str]) -> list[str]:
    """Show those that are new. Returns the new memory: held findings, then fingerprints."""
    held = [line for line in memory if line.startswith("{")]
    seen = dict.fromkeys(memory[len(held) :])
    if settings["shows_repeats"]:
        findings = {key + f" {len(seen)}" * _may_repeat(f): f for key, f in findings.items()}
    new = [finding for key, finding in findings.items() if key not in seen]
    add_to_test_log(formats.render(new, "json"))
    name = formats.chosen(default="asan" if settings["wants_asan_format"] else "text")
    # A stream cannot be written again, so a format that is one document waits for the end.
    if formats.FORMATS[name].is_one_document and not settings["log"] and not settings["is_last"]:
        return [*held, *json_lines.render(new).splitlines(), *(seen | findings)]
    _show([*(read_finding(json.loads(line)) for line in held), *new], name, settings["log"])
    if settings["is_last"]:
        _close([*(seen | findings)], name, settings["log"])
    return [*(seen | findings)]


def _may_repeat(finding: Finding) -> bool:
    return bool(finding.previous or finding.nonblocking)


def _close(keys: list[str], format_name: str, log: str) -> None:
    line = formats.race_count(sum(key.startswith(_RACE_KEY) for key in keys), format_name)
    if line and log and os.access(log, os.W_OK):
        with open(log, "a", encoding="utf-8") as file:
            file.write(line)
    else:
        sys.stderr.write(line)


def _show(findings: list[Finding], format_name: str, log: str) -> None:
    if not findings:
        return
    if log:
        try:
            _add_to_log(findings, format_name, Path(log))
        except (OSError, RedzoneError) as error:
            warn(f"cannot write the log {log}: {getattr(error, 'strerror', error)}.")
        else:
            return
    formats.write_for_program(findings, format_name, sys.stderr)


def _add_to_log(findings: list[Finding], format_name: str, log: Path) -> None:
    log.parent.mkdir(parents=True, exist_ok=True)
    if formats.FORMATS[format_name].is_one_document:
        from redzone.report.logs import Logs  # noqa: PLC0415

        earlier = [*Logs().read(log)] if log.exists() else []
        formats.save([*earlier, *findings], format_name, log)
        return
    # `redzone report` reads the JSON, so a log for people has that too.
    names = dict.fromkeys([format_name, "json"])
    with log.open("ab") as file:
        file.write(b"".join(formats.render(findings, name) for name in names))

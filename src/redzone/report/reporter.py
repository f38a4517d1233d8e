"""The program that explains a checked process's findings. runtime/findings/handover.c is the other
end, and has already decided that they count.

It starts at the first finding, and lives until its socket closes.

    request   raw records, one a line, then a line of settings. If an earlier reporter of the
              process is gone, the fingerprints that it asked to have kept come first
    reply     a header, more lines to keep, and the text for the program to write to its stderr
"""

import contextlib
import gc
import io
import json
import os
import struct
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from redzone.errors import RedzoneError, warn
from redzone.report import formats, merge, naming, tools
from redzone.report.finding import RACE, Finding
from redzone.report.formats import json_lines
from redzone.report.records import STACK_TRACE, VERSION_KEY, read_findings
from redzone.report.style import PLAIN, Style
from redzone.report.symbols import Symbolizer
from redzone.report.test_log import add_to_test_log, append_to

Settings = dict[str, Any]

# Before a fingerprint, so that races and the other findings of their mode can be counted.
_RACE_KEY, _OTHER_KEY = "race ", "threads "
_REPLY_HEADER = struct.Struct("=7scQQ")  # a mark, the outcome, the text's size, and the lines'
_SHOWN, _HOLDING, _DECLINED = b"S", b"H", b"D"
_PROGRAMS_STREAM = 3  # its stderr when it started us


class _Capture(io.TextIOWrapper):
    """Stands for the program's stderr."""

    def __init__(self, *, is_terminal: bool) -> None:
        self._bytes = io.BytesIO()
        super().__init__(self._bytes, encoding="utf-8", errors="replace", write_through=True)
        self._is_terminal = is_terminal

    def isatty(self) -> bool:
        return self._is_terminal

    def contents(self) -> bytes:
        return self._bytes.getvalue()


class _Reporter:
    def __init__(self, symbolizer: str | None) -> None:
        self._symbolizer = Symbolizer(lambda: symbolizer)
        self._can_name = bool(symbolizer and os.access(symbolizer, os.X_OK))
        self.seen: set[str] = set()  # the keys of the findings that were shown, or are held
        self.held: list[Finding] = []

    def answer(self, records: list[dict[str, Any]], settings: Settings) -> tuple[bytes, list[str]]:
        """Returns the outcome, and the lines to keep."""
        name = formats.chosen(default="asan" if settings["wants_asan_format"] else "text")
        findings = [finding for record in records for finding in read_findings(record)]
        if not findings:  # clang's runtime has printed something that is none
            sys.stderr.writelines(record["report"] for record in records)
        self._symbolizer.missing_modules.clear()
        wants_names = settings["symbolize"] and formats.setting("REDZONE_SYMBOLIZE") != "0"
        naming.symbolize(findings, self._symbolizer if wants_names else _no_names())
        lacks_names = wants_names and (self._symbolizer.missing_modules or not self._can_name)
        if findings and lacks_names and not formats.FORMATS[name].is_json:
            return _DECLINED, []  # the program has its own files at hand, and can do better

        is_text = not (formats.FORMATS[name].is_json or formats.FORMATS[name].is_one_document)
        keyed = _finish(findings, settings["log"] if is_text else "")
        if settings["repeats_all"]:
            keyed = {f"{key} {len(self.seen)}": finding for key, finding in keyed.items()}
        elif settings["shows_repeats"]:
            keyed = {key + f" {len(self.seen)}" * _may_repeat(f): f for key, f in keyed.items()}
        if test := settings.get("test"):  # an older program's runtime does not say
            keyed = {f"{key} in {test}": finding for key, finding in keyed.items()}
        new = {key: finding for key, finding in keyed.items() if key not in self.seen}
        self.seen.update(new)
        if log := settings.get("test_log"):
            append_to([*new.values()], log)
            return _SHOWN, [*new]
        add_to_test_log([*new.values()], settings["pid"])
        self.held += new.values()
        # A stream cannot be written again, so a format that is one document waits for the end.
        if formats.FORMATS[name].is_one_document and not (settings["log"] or settings["is_last"]):
            return _HOLDING, [*new, *json_lines.render(new.values()).splitlines()]
        _show(self.held, name, settings["log"], Style(**settings["style"]))
        self.held = []
        if settings["is_last"]:
            _close([*self.seen], name, settings["log"])
        return _SHOWN, [*new]


def serve(find_symbolizer: Callable[[], str | None]) -> None:
    """Answers requests on the standard streams, and ends the process after the last."""
    # Whoever reads the program's stderr waits until every copy is closed.
    if not formats.FORMATS[formats.chosen()].is_one_document:
        with contextlib.suppress(OSError):
            os.close(_PROGRAMS_STREAM)
    reporter = _Reporter(find_symbolizer())
    with contextlib.suppress(ConnectionError):
        _answer_requests(reporter)
    if reporter.held:  # the program was killed, or has become another
        with open(_PROGRAMS_STREAM, "w", encoding="utf-8") as stream:
            formats.write_for_program(reporter.held, formats.chosen(), stream)
    tools.stop_all()
    os._exit(0)  # the program may be waiting, and nothing else needs cleaning up


def _answer_requests(reporter: _Reporter) -> None:
    records = []
    for data in sys.stdin.buffer:
        line = data.decode(errors="surrogateescape")
        if not line.endswith("\n"):  # the program was killed as it wrote
            return
        if line.startswith(f'{{"{VERSION_KEY}"'):
            records.append(json.loads(line))
        elif line.startswith("{"):
            _reply(reporter, records, json.loads(line))
            records = []
            gc.enable()  # the first answer is worth the memory, but we may live long
        else:
            reporter.seen.add(line.removesuffix("\n"))


def _reply(reporter: _Reporter, records: list[dict[str, Any]], settings: Settings) -> None:
    with contextlib.suppress(OSError):
        os.chdir(settings["folder"])
    with contextlib.redirect_stderr(_Capture(is_terminal=settings["is_terminal"])) as capture:
        outcome, lines = reporter.answer(records, settings)
    text, kept = capture.contents(), "".join(f"{line}\n" for line in lines).encode()
    sys.stdout.buffer.write(_REPLY_HEADER.pack(b"redzone", outcome, len(text), len(kept)))
    sys.stdout.buffer.write(kept + text)
    sys.stdout.buffer.flush()


def explain(records: bytes, symbolizer: str | None) -> None:
    """For `run` and `exec`, which explain afterwards what a sandboxed program could not."""
    lines = (line.decode(errors="surrogateescape") for line in records.splitlines())
    findings = [finding for line in lines for finding in read_findings(json.loads(line))]
    is_wanted = formats.setting("REDZONE_SYMBOLIZE") != "0"
    naming.symbolize(findings, Symbolizer(lambda: symbolizer) if is_wanted else _no_names())
    kept = _finish(findings, "")
    add_to_test_log([*kept.values()], os.getpid())
    _show([*kept.values()], formats.chosen(), "")
    _close([*kept], formats.chosen(), "")


def _no_names() -> Symbolizer:
    return Symbolizer(lambda: None)


def _finish(findings: list[Finding], text_log: str) -> dict[str, Finding]:
    """A stack that the program asked to see is printed here, and is no finding."""
    naming.finish(findings)
    for asked_for in (finding for finding in findings if finding.kind == STACK_TRACE):
        from redzone.report.formats.text import render_stack  # noqa: PLC0415

        _say(render_stack(asked_for.stack), text_log)
    distinct = merge.distinct(merge.join_leaks([f for f in findings if f.kind != STACK_TRACE]))
    return {_key_for_counting(f) + key: f for key, f in distinct.items()}


def _say(text: str, log: str) -> None:
    """In the log, if there is one and it can be written."""
    if log:
        with contextlib.suppress(OSError):
            Path(log).parent.mkdir(parents=True, exist_ok=True)
            with open(log, "a", encoding="utf-8") as file:
                file.write(text)
            return
    sys.stderr.write(text)


def _key_for_counting(finding: Finding) -> str:
    if finding.kind == RACE:
        return _RACE_KEY
    return _OTHER_KEY * (finding.mode == "race" and not finding.check and not finding.signal)


def _may_repeat(finding: Finding) -> bool:
    return bool(finding.previous or finding.nonblocking)


def _close(keys: list[str], format_name: str, log: str) -> None:
    races, others = (sum(key.startswith(mark) for key in keys) for mark in (_RACE_KEY, _OTHER_KEY))
    if line := formats.race_count(races, others, format_name):
        _say(line, log)


def _show(findings: list[Finding], format_name: str, log: str, style: Style = PLAIN) -> None:
    if not findings:
        return
    if log:
        try:
            _add_to_log(findings, format_name, Path(log), style)
        except (OSError, RedzoneError) as error:
            warn(f"cannot write the log {log}: {getattr(error, 'strerror', error)}.")
        else:
            return
    formats.write_for_program(findings, format_name, sys.stderr, style)


def _add_to_log(findings: list[Finding], format_name: str, log: Path, style: Style) -> None:
    log.parent.mkdir(parents=True, exist_ok=True)
    if formats.FORMATS[format_name].is_one_document:
        from redzone.report.logs import Logs  # noqa: PLC0415

        earlier = [*Logs().read(log)] if log.exists() else []
        formats.save([*earlier, *findings], format_name, log)
        return
    # `redzone report` reads the JSON, so a log for people has that too.
    names = dict.fromkeys([format_name, "json"])
    with log.open("ab") as file:
        file.write(b"".join(formats.render(findings, name, style=style) for name in names))

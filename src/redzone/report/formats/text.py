"""Findings as text for a person at a terminal."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import groupby

from redzone.errors import printable
from redzone.report import concurrency, folding, formats, wording
from redzone.report.finding import THREAD_LEAK, Finding, Frame, Region, Stack, Thread, location_in
from redzone.report.formats import asan
from redzone.report.short_names import short_name
from redzone.report.source import line_without_literals, source_line

_RED, _BOLD, _DIM = "1;31", "1", "2"
_MOST_FRAMES = 40
_EXCERPT_MARGIN = 100  # bytes on each side of the column

Line = tuple[str, str]  # its text and its style
Quote = Callable[[Frame], bytes]  # gives a frame's source line


def render(findings: Iterable[Finding], *, colour: bool = False, is_captured: bool = False) -> str:
    """`is_captured` says that a test may match patterns against the text."""
    quote = line_without_literals if is_captured else source_line
    lines: list[Line] = []
    leaks = []
    for finding in findings:
        lines += _finding(finding, _Stacks(quote))
        if finding.leak:
            leaks.append(finding)
        else:
            lines.append((asan.summary(finding), ""))
        lines.append(("", ""))
    if leaks:
        lines.append((asan.summary_of_leaks(leaks), ""))
    return painted(lines, colour)


def painted(lines: Iterable[Line], colour: bool) -> str:
    return "".join(_paint(printable(text), style if colour else "") + "\n" for text, style in lines)


def render_race_count(races: int, others: int) -> str:
    more = f", and {others} other finding{'s' * (others != 1)}" * bool(others)
    return f"==redzone SUMMARY: {races} data race{'s' * (races != 1)} found{more}\n" * bool(races)


def render_stack(stack: Stack) -> str:
    return "".join(printable(text) + "\n" for text, _ in _frames(stack))


def _paint(text: str, style: str) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if style else text


class _Stacks:
    """Shows those of one report, each without what an earlier one has shown."""

    def __init__(self, quote: Quote) -> None:
        self.quote = quote
        self._shown: list[Stack] = []
        self._folds = formats.setting("REDZONE_FRAMES") != "all"
        self.has_folded = False

    def lines(self, stack: Stack) -> Iterator[Line]:
        if not self._folds:
            yield from _frames(stack)
            return
        room = _MOST_FRAMES
        for first, frames, title in folding.fold(stack, self._shown):
            lines = [(f"    ... {title}", _DIM)] if title else [*_frames(frames, first, short_name)]
            self.has_folded |= bool(title) or len(lines) > room
            yield from lines[:room]
            if (room := room - len(lines)) < 0:
                yield f"    ... and more, {len(stack)} in all", _DIM
                break
        self._shown.append(stack)


def _finding(finding: Finding, stacks: _Stacks) -> Iterator[Line]:
    region = finding.region
    started = {thread.id: thread for thread in finding.threads() if thread.id}

    def by(thread: Thread | None) -> str:
        return f" on thread {concurrency.thread_name(thread)}" if thread and started else ""

    seen = f" (seen {finding.occurrences} times)" if finding.occurrences > 1 else ""
    if previous := finding.previous:
        yield "==redzone WARNING: data race", _RED
        yield wording.what_side_did(finding, finding.sides[0]) + seen, _BOLD
        yield from _site("  at", finding.stack, stacks)
        yield from _events(concurrency.held_by(finding.sides[0]), stacks, lead="  ")
        yield "", ""
        yield f"previous {wording.what_side_did(finding, previous)}", _BOLD
        yield from _site("  at", previous.stack, stacks)
        yield from _events(concurrency.held_by(previous), stacks, lead="  ")
        if shared := concurrency.what_is_shared(finding):
            yield from (("", ""), (shared, _BOLD))
    elif finding.cycle:
        yield f"==redzone ERROR: {finding.kind}", _RED
        yield wording.what_happened(finding) + seen, _BOLD
    elif finding.kind == THREAD_LEAK:
        yield f"==redzone ERROR: {finding.kind}", _RED
        yield wording.what_happened(finding) + seen, _BOLD
        yield from _site("  started at", finding.stack, stacks)
        started = {}
    else:
        yield f"==redzone ERROR: {finding.kind}", _RED
        yield wording.what_happened(finding) + by(finding.thread) + seen, _BOLD
        yield from _site("  allocated at" if finding.leak else "  at", finding.stack, stacks)
    if region:
        yield "", ""
        yield wording.where_in_region(finding, region), _BOLD
        yield from _origin(region, by(region.allocation_thread), by(region.free_thread), stacks)
    if finding.tags:
        yield "", ""
        yield wording.which_tags(finding.tags), ""
    starts = (
        (f"thread {concurrency.thread_name(t)} was started by T{t.parent}", t.created)
        for t in started.values()
        if t.created
    )
    locks = (*concurrency.acquisitions(finding), *concurrency.origins_of_locks(finding))
    yield from _events([*locks, *finding.related, *starts], stacks)
    if advice := wording.advice_for(finding):
        yield "", ""
        yield f"hint: {advice}", ""
    if advice := wording.advice_for_lines(finding):
        yield f"hint: {advice}", ""
    if stacks.has_folded:
        yield "hint: REDZONE_FRAMES=all shows every frame, with its whole name.", ""
    if finding.tests:
        yield "", ""
        yield f"{wording.which_tests(finding)}. To reproduce:", ""
        yield f"  {finding.reproduce}", _BOLD


def _events(events: Iterable[concurrency.Event], stacks: _Stacks, lead: str = "") -> Iterator[Line]:
    """Each is a paragraph, unless `lead` indents it under the one before."""
    for title, stack in events:
        yield from [("", "")] * (not lead)
        yield from _site(f"{lead}{title} at", stack, stacks)


def _origin(
    region: Region, allocating_thread: str, freeing_thread: str, stacks: _Stacks
) -> Iterator[Line]:
    if region.kind == "heap":
        if region.is_freed:
            yield from _site(f"  freed{freeing_thread} at", region.free_stack, stacks)
        yield from _site(f"  allocated{allocating_thread} at", region.allocation_stack, stacks)
    elif declared := region.declared:
        owner = f" of {declared.function}" if declared.function else ""
        where = wording.position_of(declared)
        yield f"  which is {wording.what_variable(region)}{owner}, declared at {where}", ""
        yield from _excerpt(declared._replace(column=0), stacks.quote)
    else:
        yield f"  which is {wording.what_variable(region)}", ""


def _site(lead: str, stack: Stack, stacks: _Stacks) -> Iterator[Line]:
    location = location_in(stack)
    yield f"{lead} {wording.position_of(location) if location else 'an unknown place'}", ""
    if location:
        yield from _excerpt(location, stacks.quote)
    if any(frame.function or frame.module for frame in stack):  # a declaration is no call
        yield from stacks.lines(stack)


def _frames(stack: Stack, number: int = 0, name: Callable[[str], str] = str) -> Iterator[Line]:
    for frame, repeats in groupby(stack):
        count = len(list(repeats))
        column = f":{frame.column}" if frame.has_column else ""
        words = (
            f"#{number}",
            name(frame.function),
            wording.position_of(frame) + column,
            f"({count} times)" * (count > 1),
        )
        yield "    " + " ".join(filter(None, words)), _DIM if frame.is_system else ""
        number += count


@lru_cache(4096)
def _excerpt(frame: Frame, quote: Quote) -> tuple[Line, ...]:
    line = quote(frame)
    if not line:
        return ()
    split = max(frame.column - 1, 0)
    start = max(split - _EXCERPT_MARGIN, 0)
    before, whole = (
        printable(part.decode("utf-8-sig", errors="replace").expandtabs(4))
        for part in (line[start:split], line[start : split + _EXCERPT_MARGIN])
    )
    quoted = f"  {frame.line:5} | {whole.rstrip()}", ""
    return (quoted, (f"        | {' ' * len(before)}^", _RED)) if frame.column else (quoted,)

"""Says which findings are the same bug, whatever process, machine or build they come from."""

import hashlib
import os
import re
from collections.abc import Iterable
from functools import lru_cache

from redzone.report.finding import (
    ALIASING,
    BLOCKING_CALL,
    UNDEFINED,
    UNSAFE_CALL,
    Finding,
    Frame,
    Leak,
    has_own_frame,
    is_whole,
    location_in,
    own_frames,
    site_of,
)

_LISTED_BLOCKS = 10
_POSITION_IN_NAME = re.compile(
    r"(?:(?<=unittest)|(?<=lambda)|(?<=literal)|(?<=body))_L\d+_C\d+"
)  # D's


def fingerprint(finding: Finding) -> str:
    """It has no address and no folder in it and, if the source was at hand, no line number."""
    access = "" if finding.previous else finding.access
    facts = (finding.kind, access, finding.check, finding.signal, *_whereabouts(finding))
    # A library's innermost frames are the same for any caller.
    if not has_own_frame(finding.stack) and finding.kind != "stack-overflow":
        facts += tuple(map(_function_or_offset, finding.stack))
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:20]


def is_identifiable(finding: Finding) -> bool:
    """False if its stack ends inside a library, where any number of bugs look alike."""
    if not finding.stack:
        return bool(finding.region and finding.region.name)
    stacks = [side.stack for side in finding.sides] or [finding.stack]
    is_recursion = finding.kind == "stack-overflow"
    return is_recursion or any(has_own_frame(stack) or is_whole(stack) for stack in stacks)


def _whereabouts(finding: Finding) -> list[object]:
    if finding.kind == "stack-overflow":  # any line of the recursion may be the last
        return [*sorted({frame.function for frame in own_frames(finding.stack)})]
    if finding.previous:  # two lines, whichever came first and in whichever instantiation
        places = (location_in(side.stack) or Frame() for side in finding.sides)
        return [*sorted(ascii(_line(place)[bool(place.line) :]) for place in places)]
    if finding.cycle:  # its steps, whichever came last and however often each recurs
        return [*sorted({ascii(_line_and_callers(site_of(step.stack))) for step in finding.cycle})]
    site = site_of(finding.stack)
    if finding.leak:
        return [*map(_line, site)]
    if finding.kind in (UNDEFINED, ALIASING):
        return [_line(frame)[1:] for frame in site[:1]]  # one line, in whichever instantiation
    # A helper that copies or frees is where many bugs show. Its callers and its object differ.
    whereabouts = _line_and_callers(site)
    if finding.kind in (UNSAFE_CALL, BLOCKING_CALL):
        whereabouts.append(finding.via)
    if finding.problem:
        whereabouts.append(finding.problem)
    if (region := finding.region) and not finding.use:  # whose origin is not always known
        allocated = location_in(region.allocation_stack)
        whereabouts.append(_line(allocated) if allocated else region.name)
    return whereabouts


def _line_and_callers(site: list[Frame]) -> list[object]:
    return [*map(_line, site[:1]), *map(_function, site[1:])]


def _function(frame: Frame) -> str:
    return _POSITION_IN_NAME.sub("", frame.function)


def _function_or_offset(frame: Frame) -> object:
    return _function(frame) or (os.path.basename(frame.module), frame.offset)


@lru_cache(4096)
def _line(frame: Frame) -> tuple[object, ...]:
    if frame.text:
        position: object = "".join(frame.text.split()), frame.repeat
    else:
        position = frame.line or (None if frame.function else frame.offset)
    return _function(frame), os.path.basename(frame.file or frame.module), position


def distinct(findings: Iterable[Finding]) -> dict[str, Finding]:
    """The first with each fingerprint, which counts the others among its occurrences."""
    merged: dict[str, Finding] = {}
    for finding in findings:
        first = merged.setdefault(fingerprint(finding), finding)
        if first is not finding:
            first.occurrences += finding.occurrences
    return merged


def join_leaks(findings: list[Finding]) -> list[Finding]:
    """Unrolling and recursion give one leaking site many stacks. Direct leaks come first."""
    sites: dict[object, tuple[Finding, Leak]] = {}
    for finding in findings:
        if not (leak := finding.leak):
            continue
        first, total = sites.setdefault((finding.pid, fingerprint(finding)), (finding, leak))
        if first is not finding:
            first.size = (first.size or 0) + (finding.size or 0)
            total.count += leak.count
            total.indirect += leak.indirect
            total.blocks = (total.blocks + leak.blocks)[:_LISTED_BLOCKS]
    ordered = sorted(
        sites.values(), key=lambda site: (site[1].indirect == site[1].count, -(site[0].size or 0))
    )
    return [*(finding for finding in findings if not finding.leak), *(f for f, _ in ordered)]

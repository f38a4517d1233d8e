"""Gives the frames of findings their names and source lines. What has them already is kept."""

import os
import re
from dataclasses import replace
from functools import cache

from redzone.modes import MODES
from redzone.report.finding import (
    Finding,
    Frame,
    Lock,
    Region,
    Stack,
    has_own_frame,
    is_start_up,
    location_in,
    site_of,
)
from redzone.report.source import quoted
from redzone.report.symbols import Symbolizer

_CLANGS_MODES = {name for name, mode in MODES.items() if mode.is_clangs}
_STUBS = "__redzone_stubs."  # the cold paths of checks, whose own function is the next frame
_ENTRY_IN_D = re.compile(r"D main|[\w.]+\.__unittest_L\w+\(\)")


def symbolize(findings: list[Finding], symbolizer: Symbolizer) -> None:
    frames = {frame for finding in findings for stack in finding.stacks() for frame in stack}
    symbolizer.learn(frame for frame in frames if not frame.function)
    variable_at = cache(symbolizer.variable_at)

    def named_lock(lock: Lock) -> Lock:
        variable = lock.global_at and lock.address and variable_at(lock.global_at, lock.address)
        return lock._replace(region=variable, global_at=None) if variable else lock

    for finding in findings:
        finding.change_locks(named_lock)
        place, address = finding.global_at, finding.global_address
        if place and address and (variable := variable_at(place, address)):
            finding.region, finding.global_at = variable, None
    regions = [region for finding in findings for region in finding.regions()]
    names = symbolizer.demangle(
        {frame.function for frame in frames}
        | {region.name for region in regions}
        | {region.declared.function for region in regions if region.declared}
    )

    def demangled(frame: Frame) -> Frame:
        return frame._replace(function=names[frame.function]) if frame.function in names else frame

    @cache
    def expanded(frame: Frame) -> Stack:
        if frame.function:
            return (symbolizer.classified(demangled(frame)),)
        first, *callers = symbolizer.expand(frame)
        return (_at_place_of(frame, first), *callers)

    def demangled_region(region: Region) -> Region:
        declared = region.declared and demangled(region.declared)
        return replace(region, name=names.get(region.name, region.name), declared=declared)

    for finding in findings:
        finding.change_stacks(lambda stack: tuple(f for raw in stack for f in expanded(raw)))
        finding.change_regions(demangled_region)


def _at_place_of(recorded: Frame, named: Frame) -> Frame:
    """UBSan's own position needs no debug information, and outlasts the optimiser."""
    if not recorded.file:
        return named
    is_same_file = os.path.basename(named.file) == os.path.basename(recorded.file)
    file = named.file if is_same_file else recorded.file
    return named._replace(file=file, line=recorded.line, column=recorded.column)


def finish(findings: list[Finding]) -> None:
    """Drop libc's start-up frames, and keep the source lines that reports and fingerprints use."""

    @cache
    def tidy(stack: Stack) -> Stack:
        stack = _without_start_up(tuple(f for f in stack if not f.function.startswith(_STUBS)))
        return _quoting(stack, [location_in(stack)])

    for finding in findings:
        if finding.mode in _CLANGS_MODES:
            from redzone.report.clang import without_runtime  # noqa: PLC0415

            finding.change_stacks(without_runtime)
        finding.change_stacks(tidy)
        if finding.use:  # a load on the line of the use tells nothing more
            line = finding.stack[0][1:3] if finding.stack else None
            finding.related = tuple(r for r in finding.related if r[1] and r[1][0][1:3] != line)
        if finding.leak:
            finding.stack = _quoting(finding.stack, [*site_of(finding.stack)])
        if (region := finding.region) and region.declared:
            finding.region = replace(region, declared=quoted(region.declared))


def _quoting(stack: Stack, wanted: list[Frame | None]) -> Stack:
    return tuple(quoted(frame) if frame in wanted else frame for frame in stack)


def _without_start_up(stack: Stack) -> Stack:
    names = [frame.function for frame in stack]
    outermost = [n for n, name in enumerate(names) if _ENTRY_IN_D.fullmatch(name)]
    outermost = outermost or [n for n, name in enumerate(names) if name == "main"]
    if not outermost and not has_own_frame(stack):
        return stack  # they show that no frame of the program's was cut off
    end = outermost[-1] + 1 if outermost else len(names)
    while end > 1 and is_start_up(stack[end - 1]):
        end -= 1
    return stack[:end]

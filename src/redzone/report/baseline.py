"""Says whether a finding is one of those that earlier runs recorded."""

import os
from collections.abc import Iterable
from copy import copy
from dataclasses import replace

from redzone.errors import warn
from redzone.report.finding import Finding, Frame, Stack
from redzone.report.merge import fingerprint, is_identifiable
from redzone.report.source import quoted


class Baseline:
    def __init__(self, entries: Iterable[Finding]) -> None:
        self._fingerprints: set[str] = set()
        self._shallow: dict[tuple[str, str], list[Finding]] = {}  # by kind and function
        unusable = 0
        for entry in entries:
            if not is_identifiable(entry):
                unusable += 1
                continue
            self._fingerprints.add(fingerprint(entry))
            if entry.has_shallow_stacks and entry.location:
                self._shallow.setdefault((entry.kind, entry.location.function), []).append(entry)
        if unusable:
            warn(
                f"{unusable} finding(s) in the baseline have no frame of the program, so they hide "
                "nothing. Record them again with deeper stacks, or suppress them."
            )

    def holds(self, finding: Finding) -> bool:
        if not is_identifiable(finding):
            return False
        return fingerprint(finding) in self._fingerprints or any(
            fingerprint(_as_shallow_as(entry, finding)) == fingerprint(entry)
            for function in {frame.function for frame in finding.stack}
            for entry in self._shallow.get((finding.kind, function), ())
        )


def _as_shallow_as(entry: Finding, finding: Finding) -> Finding:
    """The finding as the release that recorded `entry` would have seen it."""
    seen = copy(finding)
    seen.change_stacks(lambda stack: tuple(f._replace(in_system_header=False) for f in stack))
    seen.stack = _among(entry.stack if entry.leak else seen.stack, seen.stack)
    if seen.previous and entry.previous:
        either = entry.stack + entry.previous.stack
        seen.previous = seen.previous._replace(stack=_among(either, seen.previous.stack))
    if seen.region and entry.region:
        allocated = _among(entry.region.allocation_stack, seen.region.allocation_stack)
        seen.region = replace(seen.region, allocation_stack=allocated)
    return seen


def _among(recorded: Stack, stack: Stack) -> Stack:
    def identity(frame: Frame) -> tuple[str, str]:
        return frame.function, os.path.basename(frame.file or frame.module)

    known = {*map(identity, recorded)}
    return tuple(quoted(frame) for frame in stack if identity(frame) in known)

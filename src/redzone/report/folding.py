"""Makes the stacks of a large C++ program short enough to read.

Runs of a library's or a test framework's frames become one line, as do the outer frames that a
stack shares with one before it.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from redzone.report.finding import Frame, Stack, has_own_frame
from redzone.report.short_names import short_name

_SHORTEST_FOLD = 3
_FRAMEWORKS = {
    "GoogleTest": r"testing::|RUN_ALL_TESTS",
    "Catch2": r"Catch::",
    "doctest": r"doctest::",
    "Boost.Test": r"boost::(unit_test|execution_monitor|detail|function)",
    "libFuzzer": r"fuzzer::",
}
_RETURN_TYPE = re.compile(r"^(void|bool|int) ")


class Fold(NamedTuple):
    first: int  # the number of its first frame
    frames: Stack
    title: str  # empty where they are to be shown


def fold(stack: Stack, earlier: Sequence[Stack] = ()) -> Iterator[Fold]:
    """`earlier` are the stacks that the report has already shown."""
    shared = max((_shared_ending(stack, other) for other in earlier), default=0)
    shared = shared if shared >= _SHORTEST_FOLD else 0
    number, own_part = 0, stack[: len(stack) - shared]
    for owner, run in groupby(own_part, key=_owner if has_own_frame(stack) else lambda _: ""):
        frames = tuple(run)
        # What the program called, and what was called for it in the end, both say something.
        kept = frames[:1] if not number else ()
        hidden = frames[
            len(kept) : len(frames) - (number + len(frames) < len(stack) and not number)
        ]
        if not owner or len(hidden) < _SHORTEST_FOLD:
            yield Fold(number, frames, "")
        else:
            yield Fold(number, kept, "")
            yield Fold(number + len(kept), hidden, f"{len(hidden)} frames in {owner}")
            yield Fold(number + len(kept) + len(hidden), frames[len(kept) + len(hidden) :], "")
        number += len(frames)
    if shared:
        title = f"{shared} frames as above, from {short_name(stack[number].function or '?')} on"
        yield Fold(number, stack[number:], title)


def _shared_ending(stack: Stack, other: Stack) -> int:
    """How many of its last frames are a run of the other's. Either may have been cut short."""
    for first in range(1, len(stack)):
        rest = [frame[:3] for frame in stack[first:]]
        starts = (n for n, frame in enumerate(other) if frame[:3] == rest[0])
        if rest[0][0] and any([f[:3] for f in other[n : n + len(rest)]] == rest for n in starts):
            return len(rest) * has_own_frame(stack[:first])
    return 0


def _owner(frame: Frame) -> str:
    name = _RETURN_TYPE.sub("", frame.function)
    framework = next((key for key, names in _FRAMEWORKS.items() if re.match(names, name)), "")
    if framework or not frame.is_system:
        return framework
    return "Python" if "python" in frame.module.rpartition("/")[2] else "system libraries"

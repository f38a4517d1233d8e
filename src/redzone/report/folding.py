"""Makes the stacks of a large C++ program short enough to read.

Runs of a library's or a test framework's frames become one line, as do the outer frames that a
stack shares with one before it. Names lose their default template arguments, then their details.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from redzone.report.finding import Frame, Stack, has_own_frame

_SHORTEST_FOLD = 3
_LONGEST_NAME = 90
_FRAMEWORKS = {
    "GoogleTest": r"testing::|RUN_ALL_TESTS",
    "Catch2": r"Catch::",
    "doctest": r"doctest::",
    "Boost.Test": r"boost::(unit_test|execution_monitor|detail|function)",
    "libFuzzer": r"fuzzer::",
}
_RETURN_TYPE = re.compile(r"^(void|bool|int) ")
_DEFAULTS = r", std::(allocator|char_traits|less|hash|equal_to|default_delete)<"
_PLAINER = (
    (re.compile(r"\b__(cxx11|1)::|\[abi:\w+]|\(anonymous namespace\)::"), ""),
    (re.compile(r"> (?=>)"), ">"),
)
_TYPEDEFS = re.compile(r"\bstd::basic_(string|string_view|[io]?(?:f|string)?stream)<char>")
_OPERATOR = re.compile(r"\boperator(\(\)|[<>=-]+)")
_TOKEN = re.compile(r"\boperator[<>=-]+|.")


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


@lru_cache(4096)
def short_name(function: str) -> str:
    if "<" not in function:
        return function
    for pattern, replacement in _PLAINER:
        function = pattern.sub(replacement, function)
    operators = iter(_OPERATOR.findall(function))
    function = _OPERATOR.sub("\0", function)
    while (match := re.search(_DEFAULTS, function)) and (end := _closing(function, match.end())):
        function = function[: match.start()] + function[end:]
    function = _TYPEDEFS.sub(r"std::\1", function)
    named = re.sub("\0", lambda _: f"operator{next(operators, '')}", function)
    for depth in (2, 1):
        if len(named) > _LONGEST_NAME:
            named = _elided(named, depth)
    return named


def _closing(name: str, start: int) -> int:
    """Just past the bracket that closes the one before `start`, or 0."""
    depth = 1
    for position in range(start, len(name)):
        depth += (name[position] == "<") - (name[position] == ">")
        if not depth:
            return position + 1
    return 0


def _elided(name: str, from_depth: int) -> str:
    kept, depth = [], 0
    for token in _TOKEN.findall(name):
        depth -= token == ">"
        kept += [token] * (depth < from_depth)
        depth += token == "<"
        kept += ["..."] * (token == "<" and depth == from_depth)
    return "".join(kept)

"""The hash by which GitHub's code scanning knows a source line from one commit to the next.

It covers the 100 UTF-16 units from the line's start on, without spaces and tabs. GitHub's uploader
computes it too, and warns of any result whose own differs.
"""

from collections import Counter
from functools import cache
from pathlib import Path

_WINDOW = 100
_BASE = 37
_END_OF_FILE = "\uffff"
_LARGEST_FILE = 64 * 2**20


def line_hash(file: Path, line: int) -> str:
    """With a count of the lines so far that have the same hash. Empty if there is no such line."""
    text, starts = _read(file)
    if not 0 < line <= len(starts):
        return ""
    start, repeat = starts[line - 1]
    value = 0
    for unit in memoryview(_window(text, start)).cast("H"):
        value = (value * _BASE + unit) % 2**64
    return f"{value:x}:{repeat}"


def _window(text: str, start: int) -> bytes:
    return (
        text[start : start + _WINDOW].encode("utf-16-le")[: 2 * _WINDOW].ljust(2 * _WINDOW, b"\0")
    )


@cache
def _read(file: Path) -> tuple[str, list[tuple[int, int]]]:
    """The text that counts, and for each line its start and how often its window has occurred."""
    try:
        if not file.is_file() or file.stat().st_size > _LARGEST_FILE:
            return "", []
        text = file.read_text(encoding="utf-8", errors="replace")  # which unifies line ends
    except (OSError, ValueError):
        return "", []
    text = text.replace(" ", "").replace("\t", "") + _END_OF_FILE
    starts, start = [], 0
    seen: Counter[bytes] = Counter()
    for line in text.split("\n"):
        seen[window := _window(text, start)] += 1
        starts.append((start, seen[window]))
        start += len(line) + 1
    return text, starts

"""Reads the source lines that reports quote."""

from collections import Counter
from functools import cache
from pathlib import Path

from redzone.report.finding import Frame
from redzone.report.literals import without_literals

_LARGEST_FILE = 64 * 2**20
_LONGEST_KEPT = 1000


def quoted(frame: Frame) -> Frame:
    """The frame with its line, so that it can be shown and known again without the file."""
    line = b"" if frame.text else _line_in_file(frame)
    if not line or len(line) > _LONGEST_KEPT:
        return frame
    return frame._replace(text=_decoded(line), repeat=_repeats_in(frame.file)[frame.line - 1])


def source_line(frame: Frame) -> bytes:
    """As bytes, since that is what a column counts."""
    return _line_in_file(frame) if _is_current(frame) else frame.text.encode(errors="replace")


def line_without_literals(frame: Frame) -> bytes:
    """A literal may have begun on an earlier line, so the whole file is read if it is at hand."""
    line = source_line(frame)
    if line and line == _line_in_file(frame):
        return _lines_without_literals(frame.file)[frame.line - 1]
    return without_literals(line, frame.file)


@cache
def _lines_without_literals(file: str) -> list[bytes]:
    return without_literals(b"\n".join(_lines_of(file)), file).split(b"\n")


def lines_around(frame: Frame, margin: int) -> list[tuple[int, str]]:
    """With their numbers. Only the frame's own line, if the file is gone or has changed."""
    if not _is_current(frame):
        return [(frame.line, frame.text)]
    first = max(frame.line - margin, 1)
    lines = _lines_of(frame.file)[first - 1 : frame.line + margin] if _line_in_file(frame) else []
    return [(number, _decoded(line[:_LONGEST_KEPT])) for number, line in enumerate(lines, first)]


def _is_current(frame: Frame) -> bool:
    return not frame.text or frame.text == _decoded(_line_in_file(frame))


def _decoded(line: bytes) -> str:
    return line.decode("utf-8-sig", errors="replace")


def _line_in_file(frame: Frame) -> bytes:
    lines = _lines_of(frame.file)
    return lines[frame.line - 1] if 0 < frame.line <= len(lines) else b""


@cache
def _repeats_in(file: str) -> list[int]:
    """For each line, how many like it came before. A brace in the margin ends a function."""
    repeats = []
    seen: Counter[bytes] = Counter()
    for line in _lines_of(file):
        words = b"".join(line.split())
        repeats.append(seen[words])
        seen[words] += 1
        if line.startswith(b"}"):
            seen.clear()
    return repeats


@cache
def _lines_of(file: str) -> list[bytes]:
    path = Path(file)
    try:
        is_readable = path.is_file() and path.stat().st_size <= _LARGEST_FILE
        return path.read_bytes().splitlines() if is_readable else []
    except (OSError, ValueError):
        return []

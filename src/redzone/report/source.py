"""Reads the source lines that reports quote."""

from functools import cache
from pathlib import Path

_LARGEST_FILE = 64 * 2**20


def source_line(file: str, line: int) -> bytes | None:
    """As bytes, since that is what a column counts."""
    lines = _lines_of(file)
    return lines[line - 1] if 0 < line <= len(lines) else None


@cache
def _lines_of(file: str) -> list[bytes]:
    path = Path(file)
    try:
        return (
            path.read_bytes().splitlines()
            if path.is_file() and path.stat().st_size <= _LARGEST_FILE
            else []
        )
    except (OSError, ValueError):
        return []

"""Reads the lines of an ignore list, however it was saved or typed."""

from pathlib import Path
from typing import NamedTuple

from redzone.errors import RedzoneError

LARGEST_FILE = 16 * 2**20


class Line(NamedTuple):
    where: str  # FILE:NUMBER
    text: str

    def split(self, example: str) -> tuple[str, str]:
        """The kind and the pattern of `KIND:PATTERN`."""
        kind, _, pattern = (part.strip() for part in self.text.partition(":"))
        if not kind or not pattern:
            raise self.error(f"write KIND:PATTERN, as in {example}")
        return kind.lower(), pattern

    def error(self, problem: str) -> RedzoneError:
        return RedzoneError(f"{self.where}: cannot use '{self.text[:200]}': {problem}.")


def read_lines(path: Path, what: str) -> list[Line]:
    return lines_of(read_text(path, what), str(path))


def read_text(path: Path, what: str) -> str:
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            text = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise RedzoneError(f"cannot read the {what} {path}: {error.strerror}.") from None
    if len(text) > LARGEST_FILE:
        raise RedzoneError(f"the {what} {path} is larger than the limit of 16 MiB.")
    if "\0" in text:
        raise RedzoneError(f"the {what} {path} is not UTF-8 text. Save it as that.")
    return text


def lines_of(text: str, name: str) -> list[Line]:
    """Without comments, blank lines and the spaces around each rule."""
    rules = (line.partition("#")[0].strip(" \t\r\xa0\ufeff") for line in text.split("\n"))
    return [Line(f"{name}:{number}", rule) for number, rule in enumerate(rules, 1) if rule]

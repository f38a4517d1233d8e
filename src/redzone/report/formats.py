"""The table of report formats."""

import os
from collections.abc import Callable
from typing import TextIO

from redzone.errors import RedzoneError
from redzone.report import json_lines, text
from redzone.report.finding import Finding

# Each takes the findings, and whether colour is wanted.
FORMATS: dict[str, Callable[[list[Finding], bool], str]] = {
    "text": lambda findings, colour: text.render(findings, colour=colour),
    "json": lambda findings, _: json_lines.render(findings),
}


def setting(name: str) -> str:
    return os.environ.get(name, "").strip().strip("'\"").lower()


def render(findings: list[Finding], format_name: str, *, is_terminal: bool) -> bytes:
    """In the named format, or else in the one that the environment asks for."""
    name = format_name.lower() or setting("REDZONE_FORMAT") or "text"
    if name not in FORMATS:
        raise RedzoneError(f"there is no format {name!r}. Choose from: {', '.join(FORMATS)}.")
    automatic = is_terminal and not setting("NO_COLOR") and setting("TERM") != "dumb"
    colour = {"always": True, "never": False}.get(setting("REDZONE_COLOR"), automatic)
    return FORMATS[name](findings, colour).encode(errors="replace")


def write(findings: list[Finding], stream: TextIO, format_name: str = "") -> None:
    stream.flush()
    stream.buffer.write(render(findings, format_name, is_terminal=stream.isatty()))
    stream.flush()

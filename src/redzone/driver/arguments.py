"""Takes our own flags out of a clang command line."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from redzone.errors import RedzoneError
from redzone.modes import DEFAULT, Mode, mode_named

_OUR_FLAG_OR_FILE = re.compile(r"""--(mode|race|strict)\b|(^|\s)["']?@""")


class Request(NamedTuple):
    mode: Mode
    strict: bool
    clang_arguments: list[str]


def parse(arguments: list[str]) -> Request:
    mode, strict, rest = DEFAULT, False, []
    words = _with_response_files(arguments)
    for word in words:
        if word == "--strict":
            strict = True
        elif word == "--race":
            mode = mode_named("race")
        elif word.startswith("--mode="):
            mode = mode_named(word.removeprefix("--mode="))
        elif word == "--mode":
            mode = mode_named(next(words, ""))
        else:
            rest.append(word)
    return Request(mode, strict, rest)


def _with_response_files(arguments: list[str], outer: tuple[Path, ...] = ()) -> Iterator[str]:
    """Opens only the files that may hold a flag of ours. clang reads the others, or complains."""
    for argument in arguments:
        path = Path(argument[1:])
        is_file = argument.startswith("@") and os.path.isfile(path) and path not in outer
        text = path.read_text(encoding="utf-8-sig", errors="surrogateescape") if is_file else ""
        if not _OUR_FLAG_OR_FILE.search(text):
            yield argument
            continue
        try:
            yield from _with_response_files(shlex.split(text), (*outer, path))
        except ValueError as error:
            raise RedzoneError(f"cannot read the response file {path}: {error}.") from None

"""Takes our own flags out of a clang command line."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from redzone.errors import RedzoneError
from redzone.modes import DEFAULT, Mode, mode_named

_OUR_FLAG_OR_FILE = re.compile(r"""--(mode|race|strict)\b|-f(no-)?sanitize|(^|\s)["']?@""")
_IGNORE_LIST = re.compile(r"-fsanitize-(?:ignore|black)list=(.*)", re.DOTALL)


class Request(NamedTuple):
    mode: Mode
    strict: bool
    clang_arguments: list[str]
    ignore_lists: list[Path]
    names_mode: bool  # in place of leaving it to the default


def parse(arguments: list[str]) -> Request:
    mode, strict, rest = None, False, []
    ignore_lists = []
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
        elif listed := _IGNORE_LIST.fullmatch(word):
            ignore_lists.append(Path(listed[1]))
        elif word in ("-fno-sanitize-ignorelist", "-fno-sanitize-blacklist"):
            ignore_lists.clear()
        else:
            rest.append(word)
    if path := os.environ.get("REDZONE_IGNORELIST", "").strip():
        ignore_lists.append(Path(path).expanduser())
    names_mode = bool(mode) or "address" in sanitizers_in(rest)
    return Request(mode or DEFAULT, strict, rest, ignore_lists, names_mode)


def sanitizers_in(words: list[str], flag: str = "-fsanitize=") -> set[str]:
    lists = (word.removeprefix(flag) for word in words if word.startswith(flag))
    return {name for names in lists for name in names.split(",")}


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

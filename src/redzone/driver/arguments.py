"""Takes our own flags out of a clang command line."""

import os
import re
import shlex
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from redzone.errors import RedzoneError
from redzone.modes import (
    AARCH64,
    ADDRESS,
    ADDRESS_AND_UNINIT,
    DEFAULT,
    MACHINES,
    MODES,
    MTE,
    RACE,
    REALTIME,
    UBSAN,
    UNINIT,
    Mode,
    mode_named,
    policy_named,
)

_OUR_FLAG_OR_FILE = re.compile(
    r"""--(mode|nonblocking|policy|race|strict)\b|-target|-f(no-)?sanitize|(^|\s)["']?@"""
)
_NOT_UBSANS = re.compile(
    r"(kernel-)?(hw)?address|(kernel-)?memory|leak|thread|fuzzer.*|memtag.*|k?cfi.*|.*-stack|scudo"
    r"|pointer-(compare|subtract)|numerical|dataflow|realtime|type|alloc-token"
)
_MEMTAG = ("-fsanitize=memtag", "-fsanitize-memtag-mode=")
_IGNORE_LIST = re.compile(r"-fsanitize-(?:ignore|black)list=(.*)", re.DOTALL)


class Request(NamedTuple):
    mode: Mode
    strict: bool
    clang_arguments: list[str]
    ignore_lists: list[Path]
    policy: str
    chosen_by: str  # --mode, -fsanitize, or nothing for the default
    nonblocking: tuple[str, ...]  # globs
    machine: str  # empty unless a target is named

    @property
    def sanitizer_flags(self) -> list[str]:
        """A user who names some of UBSan's checks does not want the others."""
        is_complete = self.mode == UBSAN and self.chosen_by == "-fsanitize"
        is_known = self.mode.sanitizers and self.mode != MTE  # to clang's driver
        names = [] if is_complete or not is_known else self.mode.sanitizers.split(",")
        if not self.mode.replaces_msan:
            return [f"-fsanitize={','.join(names)}"] * bool(names)
        # clang's driver refuses `memory` beside `address`, and would ask more of its front end.
        others = [f"-fsanitize={name}" for name in names if name != "memory"]
        is_off = "memory" not in enabled_in(["-fsanitize=memory", *self.clang_arguments])
        return others + ["-Xclang", "-fsanitize=memory"] * (not is_off)

    def require_fitting_flags(self) -> None:
        if self.strict and self.mode.runtime != ADDRESS.runtime:
            raise RedzoneError(f"--strict is for mode address, not {self.mode.name}.")
        if self.nonblocking and self.mode != REALTIME:
            raise RedzoneError(f"--nonblocking is for mode realtime, not {self.mode.name}.")
        if self.policy and not self.mode.is_clangs:
            raise RedzoneError(
                "--policy is for modes clang-asan, ubsan and msan. Name one of those."
            )


def parse(arguments: list[str], *, opens_every_file: bool = False) -> Request:
    wanted = re.compile(r"\S") if opens_every_file else _OUR_FLAG_OR_FILE
    mode, strict, policy, rest = None, False, "", []
    ignore_lists, nonblocking = [], []
    words = _with_response_files(arguments, wanted)
    for word in words:
        flag, has_value, value = word.partition("=")
        if word == "--strict":
            strict = True
        elif word == "--race":
            mode = RACE
        elif flag == "--mode":
            mode = mode_named(value if has_value else next(words, ""))
        elif flag == "--policy":
            policy = policy_named(value if has_value else next(words, ""))
        elif flag == "--nonblocking":
            nonblocking.append(_glob(value if has_value else next(words, "")))
        elif listed := _IGNORE_LIST.fullmatch(word):
            ignore_lists.append(Path(listed[1]))
        elif word in ("-fno-sanitize-ignorelist", "-fno-sanitize-blacklist"):
            ignore_lists.clear()
        else:
            rest.append(word)
    if path := os.environ.get("REDZONE_IGNORELIST", "").strip():
        ignore_lists.append(Path(os.path.expanduser(path)))
    # A file that turns off all that its project turns on stays in the project's mode, unchecked.
    implied = _mode_implied_by(enabled_in(rest)) or _mode_implied_by(sanitizers_in(rest))
    if nonblocking and not implied:
        mode = mode or REALTIME
    chosen_by = "--mode" if mode else "-fsanitize" if implied else ""
    mode = mode or implied or DEFAULT
    if mode == MTE:
        rest = [word for word in rest if not word.startswith(_MEMTAG)]
    if mode.replaces_msan:
        rest = [*filter(None, map(_without_memory, rest))]
    return Request(
        mode, strict, rest, ignore_lists, policy, chosen_by, tuple(nonblocking), _machine_in(rest)
    )


def _without_memory(word: str) -> str:
    """Empty if it is a flag of MSan's alone."""
    if "memory" not in sanitizers_in([word]):
        return "" if word.startswith(("-fsanitize-memory-", "-fno-sanitize-memory-")) else word
    others = sorted(sanitizers_in([word]) - {"memory"})
    return f"-fsanitize={','.join(others)}" * bool(others)


def _machine_in(words: list[str]) -> str:
    """Any other target is refused once clang has said what it makes of it."""
    targets = [
        word.removeprefix("--target=")
        for before, word in pairwise(["", *words])
        if word.startswith("--target=") or before == "-target"
    ]
    named = "".join(targets[-1:]).partition("-")[0].replace("arm64", AARCH64)
    return named if named in MACHINES else ""


def _glob(word: str) -> str:
    if not word.strip():
        raise RedzoneError("--nonblocking needs a function's name, as in --nonblocking='dsp_*'.")
    return word.strip()


def _mode_implied_by(sanitizers: set[str]) -> Mode | None:
    sanitizers = {MTE.sanitizers if name.startswith("memtag") else name for name in sanitizers}
    if sanitizers >= {"address", "memory"}:
        return ADDRESS_AND_UNINIT
    for mode in MODES.values():
        if mode.sanitizers in sanitizers - {""} and mode not in (UBSAN, UNINIT):
            return mode
    return None if all(map(_NOT_UBSANS.fullmatch, sanitizers)) else UBSAN


def enabled_in(words: list[str]) -> set[str]:
    """The sanitizers that are named, and that no later -fno-sanitize= takes back."""
    enabled: set[str] = set()
    for word in words:
        removed = sanitizers_in([word], "-fno-sanitize=")
        enabled = set() if "all" in removed else (enabled - removed) | sanitizers_in([word])
    return enabled


def sanitizers_in(words: list[str], flag: str = "-fsanitize=") -> set[str]:
    lists = (word.removeprefix(flag) for word in words if word.startswith(flag))
    return {name for names in lists for name in names.split(",")}


def _with_response_files(
    arguments: list[str], wanted: re.Pattern[str], outer: tuple[Path, ...] = ()
) -> Iterator[str]:
    """Opens only the files that hold what is wanted. The compiler deals with the others."""
    for argument in arguments:
        path = Path(argument[1:])
        is_file = argument.startswith("@") and os.path.isfile(path) and path not in outer
        text = path.read_text(encoding="utf-8-sig", errors="surrogateescape") if is_file else ""
        if not wanted.search(text):
            yield argument
            continue
        try:
            yield from _with_response_files(shlex.split(text), wanted, (*outer, path))
        except ValueError as error:
            raise RedzoneError(f"cannot read the response file {path}: {error}.") from None

"""Tells from a link's inputs which runtime it needs. libtool drops flags that it does not know."""

import mmap
import os
from collections.abc import Iterator
from itertools import pairwise

from redzone.driver.arguments import Request
from redzone.driver.jobs import Job
from redzone.errors import RedzoneError
from redzone.modes import GUARD, LEAK, MODES, UBSAN, Mode
from redzone.toolchain.find import Toolchain

_BY_MARKER = {mode.marker.encode(): mode for mode in reversed(MODES.values())}
_PREFIX = b"__redzone_"
_STARTS_OF_INPUTS = (b"\x7fELF", b"!<ar", b"BC\xc0\xde")


def mode_to_link(request: Request, jobs: list[Job], toolchain: Toolchain) -> Mode:
    link = next(job for job in jobs if job.is_link)
    found = {mode: path for path in _inputs(link, toolchain) for mode in modes_in(path)}
    # Sources with no mode named follow the objects, but not into losing their memory checks.
    has_sources = any(job.generates_code for job in jobs)
    if request.chosen_by or (has_sources and found.keys() <= {UBSAN, GUARD, LEAK}):
        found.setdefault(_BY_MARKER[request.mode.marker.encode()], "this command")
    # Every other runtime has UBSan's handlers, and the objects of guard and leak are plain ones.
    needed = [mode for mode in found if mode not in (UBSAN, GUARD, LEAK)]
    needed = needed or ([LEAK] if LEAK in found else [*found])
    if len(needed) > 1:
        first, second = needed[:2]
        raise RedzoneError(
            f"{found[first]} is for mode {first.name}, and {found[second]} for mode {second.name}. "
            "Build all of a program in one mode."
        )
    return needed[0] if needed and needed[0].marker != request.mode.marker else request.mode


def is_plain_rust(link: Job, toolchain: Toolchain) -> bool:
    """cargo has one linker for all: also for its build scripts, and the macros that rustc loads."""
    is_rust = any(word.endswith(".rlib") for word in link)
    return is_rust and not any(any(modes_in(path)) for path in _inputs(link, toolchain))


def _inputs(link: Job, toolchain: Toolchain) -> Iterator[str]:
    def is_users(path: str) -> bool:
        system = ("/usr/lib", "/lib", str(toolchain.prefix / "lib"))
        return not os.path.normpath(path).replace("//", "/").startswith(system)

    folders = [word[2:] for word in link if word.startswith("-L") and is_users(word[2:])]
    for before, word in pairwise(link):
        if word.startswith("-l"):
            paths = [f"{folder}/lib{word[2:]}.{end}" for folder in folders for end in ("so", "a")]
            yield from [*filter(os.path.isfile, paths)][:1]
        elif before != "-o" and is_users(word) and os.path.isfile(word):
            yield word


def modes_in(path: str) -> Iterator[Mode]:
    if not os.access(path, os.R_OK):  # the linker will say so
        return
    with open(path, "rb") as file:
        if file.read(4) not in _STARTS_OF_INPUTS:
            return
        with mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as contents:
            position = -1
            while (position := contents.find(_PREFIX, position + 1)) >= 0:
                name = contents[position : position + 32]
                yield from (mode for start, mode in _BY_MARKER.items() if name.startswith(start))

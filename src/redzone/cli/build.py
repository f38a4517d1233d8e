"""`redzone build`: compiles and links a checked program."""

from itertools import pairwise
from pathlib import Path

import typer

from redzone.cli.failure import exit_with
from redzone.driver.arguments import parse
from redzone.driver.run import CXX_SUFFIXES, run_compiler
from redzone.errors import RedzoneError, warn


def build(context: typer.Context) -> None:
    """Build a checked program. FLAGS are clang's, and default to -g -O0."""
    exit_with(lambda: build_program(context.args))


def build_program(arguments: list[str]) -> int:
    request = parse(["-g", "-O0", *arguments])
    words = request.clang_arguments
    if len(words) == 2:
        raise RedzoneError("name the source files to build, as in `redzone run main.c`.")
    if request.policy == "desan":
        warn("the policy desan is lossy: it removes checks that find real bugs.")
    suffixes = {Path(word).suffix for word in words if not word.startswith("-")}
    if any(word.endswith(".d") and before != "-MF" for before, word in pairwise(words)):
        from redzone.driver.d.mixed import build_with_d  # noqa: PLC0415 - few builds need it

        return build_with_d(request)
    has_cxx = bool(suffixes & CXX_SUFFIXES or {"c++", "-xc++"} & set(words))
    # clang++ would compile the C files as C++ too.
    if has_cxx and ".c" in suffixes:
        words += (
            "-Wno-unused-command-line-argument",
            "-lc++" if "-stdlib=libc++" in words else "-lstdc++",
        )
    return run_compiler(request, cxx=has_cxx and ".c" not in suffixes)

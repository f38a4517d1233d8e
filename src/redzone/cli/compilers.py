"""The compilers and their archiver. They start often, so they import none of the other commands."""

import os
import sys
from typing import NoReturn

from redzone.cli.failure import exit_with
from redzone.driver.arguments import parse
from redzone.driver.run import run_compiler
from redzone.errors import RedzoneError
from redzone.toolchain.find import find_toolchain


def cc() -> NoReturn:
    exit_with(lambda: run_compiler(parse(sys.argv[1:]), cxx=False))


def cxx() -> NoReturn:
    exit_with(lambda: run_compiler(parse(sys.argv[1:]), cxx=True))


def ldc2() -> NoReturn:
    from redzone.driver.d.run import run_ldc  # noqa: PLC0415 - the others don't need it

    exit_with(lambda: run_ldc(parse(sys.argv[1:], opens_every_file=True)))


def ar() -> NoReturn:
    exit_with(lambda: _become("llvm-ar"))


def ranlib() -> NoReturn:
    exit_with(lambda: _become("llvm-ranlib"))


def _become(name: str) -> NoReturn:
    """For LTO, CMake wants LLVM's archiver under the prefix that the compiler's name has."""
    if not (path := find_toolchain().tool(name)):
        raise RedzoneError(f"there is no {name} beside clang. Install its llvm package.")
    os.execv(path, [path, *sys.argv[1:]])

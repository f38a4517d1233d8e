"""The compilers and their archiver. They start often, so they import none of the other commands."""

import gc
import os
import sys
from collections.abc import Callable
from typing import NoReturn

gc.disable()  # the imports and the passes make many objects, and no cycles worth collecting

from redzone.cli.failure import exit_with  # noqa: E402
from redzone.driver.arguments import parse  # noqa: E402
from redzone.driver.run import run_compiler  # noqa: E402
from redzone.errors import RedzoneError  # noqa: E402
from redzone.toolchain.find import find_toolchain  # noqa: E402


def cc() -> NoReturn:
    _compile(lambda: run_compiler(parse(sys.argv[1:]), cxx=False))


def cxx() -> NoReturn:
    _compile(lambda: run_compiler(parse(sys.argv[1:]), cxx=True))


def ldc2() -> NoReturn:
    from redzone.driver.d.run import run_ldc  # noqa: PLC0415 - the others don't need it

    _compile(lambda: run_ldc(parse(sys.argv[1:], opens_every_file=True)))


def _compile(work: Callable[[], int]) -> NoReturn:
    def work_and_leave() -> NoReturn:
        status = work()
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(status)  # taking Python and LLVM down would add a tenth to a small compile

    exit_with(work_and_leave)


def ar() -> NoReturn:
    exit_with(lambda: _become("llvm-ar"))


def ranlib() -> NoReturn:
    exit_with(lambda: _become("llvm-ranlib"))


def _become(name: str) -> NoReturn:
    """For LTO, CMake wants LLVM's archiver under the prefix that the compiler's name has."""
    if not (path := find_toolchain().tool(name)):
        raise RedzoneError(f"there is no {name} beside clang. Install its llvm package.")
    os.execv(path, [path, *sys.argv[1:]])

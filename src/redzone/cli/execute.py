"""`redzone exec`: runs a program with a runtime preloaded."""

import os
import shutil
import struct
import tempfile
from typing import Annotated

import typer

from redzone import modes
from redzone.cli.failure import exit_with
from redzone.errors import OWN_FAILURE, RedzoneError
from redzone.runner.supervise import run_program
from redzone.toolchain.preloading import preloading_variables

_ELF_HEADER = struct.Struct("<32xQ14xHH")  # where its segments are listed, their size and count
_PT_INTERP = struct.pack("<I", 3)


def execute(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...")],
    mode: Annotated[
        str, typer.Option(help="guard, mte, or the mode of its libraries.")
    ] = modes.DEFAULT.name,
) -> None:
    """Run a plain program with the runtime preloaded, to guard it or its checked libraries."""
    exit_with(lambda: _preload_and_run(command, mode), on_failure=OWN_FAILURE)


def _preload_and_run(command: list[str], mode: str) -> int:
    if not (program := shutil.which(command[0])):
        raise RedzoneError(f"there is no program {command[0]!r} to run.")
    if _is_static(program):
        raise RedzoneError(
            f"{program} is linked statically, so nothing in it would be checked. "
            "Build it with redzone-cc, without -static."
        )
    chosen = modes.mode_named(mode)
    with tempfile.TemporaryDirectory(prefix="redzone-") as scratch:
        return run_program(command, preloading_variables(chosen, program, scratch))


def _is_static(program: str) -> bool:
    """Whether it is a 64-bit ELF file that names no dynamic loader."""
    if not os.access(program, os.R_OK):
        return False
    with open(program, "rb") as file:
        header = file.read(_ELF_HEADER.size)
        if len(header) < _ELF_HEADER.size or not header.startswith(b"\x7fELF\x02"):
            return False
        offset, size, count = _ELF_HEADER.unpack(header)
        file.seek(offset)
        return not any(file.read(size).startswith(_PT_INTERP) for _ in range(count))

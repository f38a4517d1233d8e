"""`redzone exec`."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from redzone import modes
from redzone.cli.failure import OWN_FAILURE, exit_with
from redzone.cli.supervise import run_program
from redzone.errors import RedzoneError
from redzone.toolchain.find import find_toolchain
from redzone.toolchain.runtime import preloadable


def execute(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...")],
    mode: Annotated[
        str, typer.Option(help="The mode that its libraries were built in.")
    ] = modes.DEFAULT.name,
) -> None:
    """Run an unchecked program with the runtime preloaded, so that it can load checked libraries."""
    exit_with(lambda: _preload_and_run(command, mode), on_failure=OWN_FAILURE)


def _preload_and_run(command: list[str], mode: str) -> int:
    if not shutil.which(command[0]):
        raise RedzoneError(f"there is no program {command[0]!r} to run.")
    library = preloadable(find_toolchain(), modes.mode_named(mode))
    with tempfile.TemporaryDirectory(prefix="redzone-") as scratch:
        if {" ", ":"} & set(str(library)):  # LD_PRELOAD has no way to quote these
            link = Path(scratch, library.name)
            link.symlink_to(library)
            library = link
        preload = " ".join([str(library), *os.environ.get("LD_PRELOAD", "").split()])
        # Interpreters and shells leak by design, and we did not build them.
        options = f"detect_leaks=0:{os.environ.get('ASAN_OPTIONS', '')}"
        return run_program(command, {"LD_PRELOAD": preload, "ASAN_OPTIONS": options})

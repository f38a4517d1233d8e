"""`redzone debug`: runs a program in gdb."""

import shlex
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from redzone import modes
from redzone.cli.failure import exit_with
from redzone.driver.objects import modes_in
from redzone.errors import OWN_FAILURE, RedzoneError
from redzone.toolchain.preloading import preloading_variables

SCRIPT = Path(__file__).resolve().parent.parent / "debugger" / "start.py"


def debug(
    command: Annotated[list[str], typer.Argument(metavar="-- PROGRAM [ARGS]...")],
    core: Annotated[Path | None, typer.Option(help="Open this core file instead.")] = None,
    mode: Annotated[
        str, typer.Option(help="Of its libraries, if the program itself is plain.")
    ] = modes.DEFAULT.name,
    ex: Annotated[
        list[str] | None, typer.Option("--ex", help="A command for gdb, once it has stopped.")
    ] = None,
) -> None:
    """Run a program in gdb, which stops at each finding. Try `redzone describe EXPR` there."""
    exit_with(lambda: _debug(command, core, mode, ex or []), on_failure=OWN_FAILURE)


def _debug(command: list[str], core: Path | None, mode: str, orders: list[str]) -> int:
    if not (gdb := shutil.which("gdb")):
        raise RedzoneError("there is no gdb. Install it.")
    if not (program := shutil.which(command[0]) or shutil.which(f"./{command[0]}")):
        raise RedzoneError(f"there is no program {command[0]!r} to debug.")
    words = [gdb, "-quiet", "-x", str(SCRIPT)]
    with tempfile.TemporaryDirectory(prefix="redzone-") as scratch:
        if core:
            core.stat()
            words.append(f"--core={core}")
        elif not any(modes_in(program)):
            variables = preloading_variables(modes.mode_named(mode), program, scratch)
            wrapper = shlex.join(["env", *map("=".join, variables.items())])
            words += "-ex", f"set exec-wrapper {wrapper}"
        for order in [*["run"] * (not core), *orders]:
            words += "-ex", order
        with subprocess.Popen([*words, "--args", program, *command[1:]]) as debugger:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # that is for gdb
    return debugger.returncode

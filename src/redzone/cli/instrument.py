"""`redzone instrument`: runs a mode's pass on one IR file."""

from pathlib import Path
from typing import Annotated

import typer

from redzone import modes
from redzone.cli import ir_files
from redzone.cli.failure import exit_with
from redzone.driver import arguments
from redzone.driver.pass_options import options_for
from redzone.errors import RedzoneError
from redzone.instrument import instrument as add_checks


def instrument(
    source: Annotated[Path, typer.Argument(metavar="IN", help="LLVM IR, as text or bitcode.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Bitcode if it ends in .bc, else text.")
    ],
    mode: Annotated[str, typer.Option(help=", ".join(modes.MODES))] = modes.DEFAULT.name,
    strict: Annotated[
        bool, typer.Option("--strict", help="Hold pointers to their objects.")
    ] = False,
) -> None:
    """Add the checks to one IR file, without optimising it."""
    exit_with(lambda: _instrument(source, output, modes.mode_named(mode), strict=strict))


def _instrument(source: Path, output: Path, mode: modes.Mode, *, strict: bool) -> int:
    if mode.is_clangs:
        raise RedzoneError(f"clang adds the checks of mode {mode.name}. Try `redzone prune`.")
    if not mode.has_pass:
        raise RedzoneError(f"mode {mode.name} adds no checks to code.")
    module = ir_files.read(source, mode)
    options = options_for(arguments.parse([])._replace(mode=mode, strict=strict), level="2")
    module = add_checks(mode, module, lambda unchanged: unchanged, options, checks_unmarked=True)
    ir_files.write(module, output)
    return 0

"""`redzone instrument`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from redzone import llvm, modes
from redzone.cli.failure import exit_with
from redzone.errors import RedzoneError
from redzone.instrument import Options, passes_for
from redzone.toolchain.find import find_toolchain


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
    exit_with(
        lambda: _instrument(
            source, output, modes.mode_named(mode), Options(strict, checks_unmarked=True)
        )
    )


def _instrument(source: Path, output: Path, mode: modes.Mode, options: Options) -> int:
    llvm.load(str(find_toolchain().library))
    module = llvm.Module(str(source))
    module.verify()
    module.default_to("x86_64-unknown-linux-gnu")
    if not module.triple.startswith("x86_64"):
        raise RedzoneError(f"cannot check code for {module.triple}. Build for x86_64-linux-gnu.")
    module = passes_for(mode).instrument(module, lambda unchanged: unchanged, options)
    module.verify()
    is_bitcode = output.suffix.lower() == ".bc"
    if str(output) == "-" or (output.exists() and not output.is_file()):
        module.write("/dev/stdout" if str(output) == "-" else str(output), as_text=not is_bitcode)
        return 0
    if not output.parent.is_dir():
        raise RedzoneError(f"there is no folder {output.parent} to write {output.name} in.")
    with tempfile.TemporaryDirectory(dir=output.parent, prefix=".redzone-") as scratch:
        module.write(str(whole := Path(scratch, output.name)), as_text=not is_bitcode)
        whole.replace(output)
    return 0

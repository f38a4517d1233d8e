"""`redzone report`."""

import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

from redzone.cli.failure import exit_with
from redzone.errors import RedzoneError, warn
from redzone.report import formats
from redzone.report.collect import collect
from redzone.report.logs import Logs
from redzone.report.symbols import Symbolizer
from redzone.toolchain.find import find_toolchain


def report(
    logs: Annotated[
        list[Path], typer.Argument(metavar="LOG...", help="Files or folders. - is standard input.")
    ],
    format_name: Annotated[str, typer.Option("--format", help=", ".join(formats.FORMATS))] = "",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="In place of standard output.")
    ] = None,
    baseline: Annotated[
        list[Path] | None, typer.Option(help="A log or report whose findings are left out.")
    ] = None,
    symbols: Annotated[
        list[Path] | None, typer.Option(help="A file or folder to search by build id.")
    ] = None,
) -> None:
    """Merge saved findings, and show each distinct one once. Exits with 1 if there are any."""
    exit_with(
        lambda: _report(logs, format_name, output, baseline or [], symbols or []), on_failure=2
    )


def _report(
    paths: list[Path], format_name: str, output: Path | None, known: list[Path], search: list[Path]
) -> int:
    gc.disable()  # millions of objects, and no cycles
    format_name = formats.chosen(format_name)
    for place in search:
        place.stat()
    symbolizer = Symbolizer(lambda: find_toolchain().tool("llvm-symbolizer"), search)
    baseline = collect(Logs(), known, symbolizer)
    logs = Logs()
    findings = collect(logs, paths, symbolizer)
    for module in dict.fromkeys(symbolizer.missing_modules):
        warn(f"{module} is gone or was rebuilt, so its frames have no names. Try --symbols.")
    if logs.has_losses and not findings:
        raise RedzoneError("no finding could be read, but the logs are not clean.")

    new = [finding for key, finding in findings.items() if key not in baseline]
    if output and str(output) != "-":
        formats.save(new, format_name, output)
    else:
        formats.write(new, format_name, sys.stdout)
    if known:
        counts = f"{len(new)} new finding(s), and {len(findings) - len(new)} in the baseline"
        print(f"redzone: {counts}.", file=sys.stderr)
    return 1 if new else 0

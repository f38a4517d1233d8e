"""`redzone report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from redzone.cli.failure import exit_with
from redzone.errors import RedzoneError
from redzone.report import formats
from redzone.report.logs import read_records
from redzone.report.records import findings_from
from redzone.report.symbols import Symbolizer
from redzone.report.text import printable
from redzone.toolchain.find import find_toolchain


def report(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help="- is standard input.")],
    format_name: Annotated[str, typer.Option("--format", help=" or ".join(formats.FORMATS))] = "",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="In place of standard output.")
    ] = None,
) -> None:
    """Explain the raw records that a program printed where the reporter could not run."""
    exit_with(lambda: _report(logs, format_name, output), on_failure=2)


def _report(logs: list[Path], format_name: str, output: Path | None) -> int:
    records = [record for log in logs for record in read_records(log)]
    symbolizer = Symbolizer(find_toolchain().tool("llvm-symbolizer"))
    try:
        findings = findings_from(records, symbolizer)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise RedzoneError(f"a record is not one that a runtime wrote ({error!r}).") from None
    for module in symbolizer.changed_modules:
        warning = f"{module} is gone or was rebuilt, so its frames have no names."
        print(f"redzone: warning: {printable(warning)}", file=sys.stderr)
    if output:
        output.write_bytes(formats.render(findings, format_name, is_terminal=False))
    else:
        formats.write(findings, sys.stdout, format_name)
    return 1 if findings else 0

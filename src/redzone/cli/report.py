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
from redzone.toolchain.find import find_toolchain


def report(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...")],
    format_name: Annotated[
        str, typer.Option("--format", help=" or ".join(formats.FORMATS))
    ] = "text",
) -> None:
    """Explain the raw records that a program printed where the reporter could not run."""
    exit_with(lambda: _report(logs, format_name), on_failure=2)


def _report(logs: list[Path], format_name: str) -> int:
    records = [record for log in logs for record in read_records(log)]
    try:
        findings = findings_from(records, Symbolizer(find_toolchain().tool("llvm-symbolizer")))
    except (KeyError, TypeError, ValueError) as error:
        raise RedzoneError(f"a record is not one that a runtime wrote ({error!r}).") from None
    formats.write(findings, sys.stdout, format_name)
    return 1 if findings else 0

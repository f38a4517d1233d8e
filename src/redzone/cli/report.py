"""`redzone report`: merges saved findings, and renders them."""

import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

from redzone.cli.failure import exit_with
from redzone.errors import RedzoneError, warn
from redzone.report import formats
from redzone.report.baseline import Baseline
from redzone.report.collect import collect
from redzone.report.formats.json_results import is_results_file, read_results
from redzone.report.logs import Logs
from redzone.report.results import Results
from redzone.report.symbols import Symbolizer, files_in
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
    """Merge saved findings or test results. Exits with 1 if there is a finding or a failure."""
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
    baseline = Baseline(collect(Logs(), known, symbolizer).values())
    logs = Logs()
    files = {path: is_results_file(path) for path in files_in(paths)}
    findings = collect(logs, [path for path in files if not files[path]], symbolizer)
    results = _merged([path for path in files if files[path]])
    for module in dict.fromkeys(symbolizer.missing_modules):
        warn(f"{module} is gone or was rebuilt, so its frames have no names. Try --symbols.")
    if logs.has_losses and not findings:
        raise RedzoneError("no finding could be read, but the logs are not clean.")

    if results:
        findings |= results.findings()
    old = {key for key, finding in findings.items() if known and baseline.holds(finding)}
    if results:
        results.accept(old)
    new = [finding for key, finding in findings.items() if key not in old]
    if output and str(output) != "-":
        formats.save(new, format_name, output, results)
    else:
        formats.write(new, format_name, sys.stdout, results)
    if known:
        counts = f"{len(new)} new finding(s), and {len(findings) - len(new)} in the baseline"
        print(f"redzone: {counts}.", file=sys.stderr)
    return 1 if new or (results and not results.have_passed) else 0


def _merged(paths: list[Path]) -> Results | None:
    results = Results()
    for path in paths:
        results.merge(read_results(path))
    if missing := results.missing_shards():
        warn(f"these results lack {len(missing)} shard(s): {', '.join(missing[:10])}.")
    return results if paths else None

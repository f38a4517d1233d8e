"""`redzone test`: runs a test suite in each mode."""

import signal
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from redzone.cli.failure import exit_with
from redzone.errors import RedzoneError
from redzone.report import formats
from redzone.report.baseline import Baseline
from redzone.report.collect import collect
from redzone.report.logs import Logs
from redzone.report.symbols import Symbolizer
from redzone.runner.settings import Settings, read_settings
from redzone.toolchain.find import find_toolchain

_NEEDED_TO_REPRODUCE = (
    "flags",
    "d_flags",
    "target",
    "configure",
    "targets",
    "setup",
    "build_dir",
    "timeout",
)

Texts = list[str] | None


def _report_option(what: str) -> Any:
    return typer.Option(metavar="FILE", help=f"Write {what}.", rich_help_panel="Reports")


def _build_option(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Building")


def test(
    context: typer.Context,
    path: Annotated[
        Path, typer.Argument(help="A CMake or Meson project, or C, C++ and D files.")
    ] = Path(),
    mode: Annotated[Texts, typer.Option(help="As in address,race,ubsan, or all.")] = None,
    name_filter: Annotated[
        Texts, typer.Option("--filter", "-k", help="Part of a name. It may have *, ^ and $.")
    ] = None,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Run one share of N.")] = None,
    jobs: Annotated[int | None, typer.Option("--jobs", "-j", help="Tests at once.")] = None,
    timeout: Annotated[float | None, typer.Option(help="Seconds for each test.")] = None,
    setup: Annotated[str | None, typer.Option(help="One of Meson's test setups.")] = None,
    baseline: Annotated[
        list[Path] | None, typer.Option(help="A log or report whose findings are accepted.")
    ] = None,
    flags: Annotated[str | None, _build_option("For C and C++, as in --flags='-O1 -lm'.")] = None,
    d_flags: Annotated[str | None, _build_option("For D.")] = None,
    target: Annotated[str | None, _build_option("aarch64-linux-gnu runs under qemu.")] = None,
    configure: Annotated[Texts, _build_option("An argument for CMake or meson setup.")] = None,
    targets: Annotated[Texts, _build_option("A target to build, beside the default.")] = None,
    build_dir: Annotated[Path | None, _build_option("In place of PATH/.redzone.")] = None,
    junit: Annotated[Path | None, _report_option("JUnit XML")] = None,
    sarif: Annotated[Path | None, _report_option("the findings as SARIF")] = None,
    html: Annotated[Path | None, _report_option("a page")] = None,
    json: Annotated[Path | None, _report_option("the results, for `redzone report`")] = None,
) -> None:
    """Build and run a test suite in each mode. After --, any command is the suite."""
    command = context.meta["command"]
    options: dict[str, Any] = {
        "mode": mode, "filter": name_filter, "shard": shard, "jobs": jobs, "timeout": timeout,
        "baseline": baseline, "flags": flags, "d_flags": d_flags, "target": target,
        "configure": configure, "targets": targets, "build_dir": build_dir, "command": command,
        "setup": setup,
    }  # fmt: skip
    given = {name: value for name, value in options.items() if value is not None}
    reports = {"junit": junit, "sarif": sarif, "html": html, "json": json}

    def work() -> int:
        if command == []:
            raise RedzoneError("name a command after --, as in `redzone test -- make check`.")
        settings = replace(read_settings(path), **given, repeated=_repeated(given))
        settings.reports |= {name: file for name, file in reports.items() if file}
        settings.check()
        return _test(settings)

    exit_with(work, on_failure=2)


def _repeated(given: dict[str, Any]) -> list[str]:
    words = [
        f"--{name.replace('_', '-')}={each}"
        for name, value in given.items()
        if name in _NEEDED_TO_REPRODUCE
        for each in (value if isinstance(value, list) else [value])
    ]
    return [*words, "--", *given["command"]] if "command" in given else words


def _test(settings: Settings) -> int:
    from redzone.runner.session import Session  # noqa: PLC0415 - no other command needs it

    symbolizer = Symbolizer(lambda: find_toolchain().tool("llvm-symbolizer"))
    session = Session(settings, Baseline(collect(Logs(), settings.baseline, symbolizer).values()))
    results = session.results
    try:
        session.run()
    finally:
        if results.each() or not isinstance(sys.exception(), RedzoneError):
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # a second one must not cost the results
            findings = [*results.findings().values()]
            for name, file in settings.reports.items():
                formats.save(findings, name, file, results)
            formats.write(findings, "text", sys.stdout, results)
    return 0 if results.have_passed else 1

"""`redzone evaluate`: measures builds with and without sanitizers."""

import os
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from redzone.cli.failure import exit_with
from redzone.errors import RedzoneError, warn
from redzone.evaluate.manifest import BENCHMARK, Manifest, read_manifest

T = TypeVar("T")


def evaluate(
    manifest: Annotated[
        Path, typer.Argument(help="Default: redzone's own benchmark.", show_default=False)
    ] = BENCHMARK,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="For results and builds. Reuse it to resume.")
    ] = Path("redzone-evaluation"),
    project: Annotated[
        list[str] | None, typer.Option(help="Only these projects, or groups of them.")
    ] = None,
    mode: Annotated[list[str] | None, typer.Option(help="Only the columns of these modes.")] = None,
    column: Annotated[list[str] | None, typer.Option(help="Only these columns.")] = None,
    level: Annotated[list[str] | None, typer.Option(help="As in --level=-O0.")] = None,
    runs: Annotated[int | None, typer.Option(min=1, help="Of each build.")] = None,
    jobs: Annotated[int, typer.Option("--jobs", "-j", min=1, help="Builds at once.")] = len(
        os.sched_getaffinity(0)
    ),
) -> None:
    """Measure native, stock sanitizer and redzone builds side by side."""

    def command() -> int:
        whole = read_manifest(manifest)
        columns = _chosen("mode", mode, whole.columns, lambda each: [each.mode.name])
        chosen = whole._replace(
            projects=_chosen("project", project, whole.projects, lambda p: [p.name, p.group]),
            columns=_chosen("column", column, columns, lambda each: [each.name]),
            levels=level or whole.levels,
            runs=runs or whole.runs,
        )
        return _evaluate(chosen, output.resolve(), jobs)

    exit_with(command, on_failure=2)


def _chosen(
    what: str, wanted: list[str] | None, items: list[T], names_of: Callable[[T], list[str]]
) -> list[T]:
    asked = {name.strip().lower() for names in wanted or () for name in names.split(",")}
    known = dict.fromkeys(name.lower() for item in items for name in names_of(item) if name)
    if unknown := asked - known.keys():
        raise RedzoneError(
            f"the manifest has no {what} {min(unknown)!r}. Choose from: {', '.join(known)}."
        )
    return [item for item in items if not asked or asked & {*map(str.lower, names_of(item))}]


def _evaluate(manifest: Manifest, output: Path, jobs: int) -> int:
    from redzone.evaluate import session, tables  # noqa: PLC0415 - no other command needs them

    output.mkdir(parents=True, exist_ok=True)
    rows = session.evaluate(manifest, output, jobs)
    (output / "results.csv").write_text(tables.as_csv(rows), encoding="utf-8")
    (output / "results.md").write_text(tables.as_markdown(rows), encoding="utf-8")
    if find_spec("matplotlib"):
        from redzone.evaluate.chart import draw  # noqa: PLC0415 - it is an extra

        draw(rows, output / "results.svg")
    else:
        warn("the chart needs `pip install 'redzone[evaluate]'`.")
    print(*tables.summary_table(rows), f"\nThe results are in {output}.", sep="\n")
    for row in (row for row in rows if row["reason"]):
        warn(f"{row['project']} {row['level']}, {row['column']}, is not counted: {row['reason']}.")
    return 0 if any(row["counted"] == "yes" for row in rows) else 1

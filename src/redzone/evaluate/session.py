"""Makes all the builds, and then runs them in turn, so that a slow minute hits every side alike."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress

from redzone.errors import printable
from redzone.evaluate import builds, runs, steps
from redzone.evaluate.builds import Build
from redzone.evaluate.manifest import Column, Manifest, Project
from redzone.evaluate.rows import Row, Side, row_of


class _Contest(NamedTuple):
    """The builds of one project at one level."""

    project: Project
    level: str
    columns: dict[Column, tuple[Build, Build, Build]]  # A, B and C
    sides: dict[Build, Side]


def evaluate(manifest: Manifest, output: Path, jobs: int) -> list[Row]:
    contests = [
        _contest(manifest, project, level, output)
        for level in manifest.levels
        for project in manifest.projects
    ]
    everything = [build for contest in contests for build in contest.sides]
    columns = *Progress.get_default_columns()[:2], MofNCompleteColumn()
    # A display that redraws itself would take time from the runs.
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False) as progress:

        def advance(task: int, build: Build | None, verb: str) -> None:
            what = f"{verb} {build.project.name}, {build.compiler.label}" if build else verb
            description = escape(printable(f"{what[:50]:50}"))
            progress.update(tasks[task], advance=bool(build), description=description, refresh=True)

        tasks = [progress.add_task("", total=len(everything) * n) for n in (1, manifest.runs)]
        advance(0, None, "building")
        with ThreadPoolExecutor(jobs) as pool:
            try:
                for build, _ in zip(everything, pool.map(Build.make, everything), strict=True):
                    advance(0, build, "built")
            except BaseException:
                steps.stop_all()
                pool.shutdown(cancel_futures=True)
                raise
        for contest in contests:
            for turn in range(manifest.runs):
                for build in contest.sides:
                    _take_turn(contest, build, turn, output)
                    advance(1, build, "ran")
    return [
        row_of(contest.project, contest.level, column, *(contest.sides[build] for build in three))
        for contest in contests
        for column, three in contest.columns.items()
    ]


def _contest(manifest: Manifest, project: Project, level: str, output: Path) -> _Contest:
    made: dict[builds.Compiler, Build] = {}

    def build_with(compiler: builds.Compiler) -> Build:
        if compiler not in made:
            made[compiler] = Build(manifest, project, level, compiler, output)
        return made[compiler]

    columns = {
        column: (
            build_with(builds.native()),
            build_with(builds.stock(column.mode)),
            build_with(builds.ours(column)),
        )
        for column in manifest.columns
        if not project.modes or column.mode.name in project.modes
    }
    return _Contest(project, level, columns, {build: Side({}, [], []) for build in made.values()})


def _take_turn(contest: _Contest, build: Build, turn: int, output: Path) -> None:
    project, side = contest.project, contest.sides[build]
    side.build.update(build.record)
    if side.failure:
        return
    # Times are comparable only among builds that took turns.
    rivals = [rival.folder.name for rival in contest.sides]
    folder = output / "runs" / steps.digest(rivals, project.workload, project.bugs)
    folder.mkdir(parents=True, exist_ok=True)

    def once(name: str, command: str, *, must_succeed: bool) -> steps.Record:
        log = folder / f"{build.folder.name}-{name}"
        work = partial(runs.run, build, command, log, must_succeed=must_succeed)
        return steps.once(Path(f"{log}.json"), work)

    side.runs.append(once(str(turn), project.workload, must_succeed=True))
    if not turn and build.compiler != builds.native():
        for number, command in enumerate(project.bugs):
            side.bugs.append(once(f"bug{number}", command, must_succeed=False))

"""`redzone doctor`: tries each mode, and says which work here."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track
from rich.table import Table
from rich.text import Text

from redzone import __version__, modes
from redzone.cli.failure import exit_with
from redzone.errors import RedzoneError, printable
from redzone.runner.probe import LANGUAGES, problem_with
from redzone.toolchain.cache import cache_folder
from redzone.toolchain.find import find_toolchain
from redzone.toolchain.ldc import present_ldc
from redzone.toolchain.machines import can_emulate, host

_AARCH64 = "aarch64-linux-gnu"

Problems = dict[str, str]  # by mode. Empty where there is none


def doctor(as_json: Annotated[bool, typer.Option("--json", help="For scripts.")] = False) -> None:
    """Say which modes work here, for each language and target, and why the others don't."""
    exit_with(lambda: _examine(as_json))


def _examine(as_json: bool) -> int:
    facts = {"version": __version__, "cache": str(cache_folder())}
    targets: dict[str, Problems] = {}
    try:
        toolchain = find_toolchain()
        facts |= {"clang": str(toolchain.clang), "llvm": str(toolchain.version)}
        in_c = _problems_with([*modes.MODES], "c")
        languages = {"c": in_c, "c++": _problems_in_cxx(in_c), "d": _problems_in_d(facts)}
        targets = {_AARCH64: _problems_under_emulation()} if host() != modes.AARCH64 else {}
    except RedzoneError as error:
        languages = dict.fromkeys(LANGUAGES, dict.fromkeys(modes.MODES, str(error)))

    if as_json:
        answer = {
            "schema": 1,
            **facts,
            "modes": _verdicts(languages["c"]),
            "languages": {name: _verdicts(each) for name, each in languages.items()},
            "targets": {name: _verdicts(each) for name, each in targets.items()},
        }
        print(json.dumps(answer, indent=2))
    else:
        columns = {LANGUAGES[name]: each for name, each in languages.items()}
        _show(facts, columns | {f"C on {name}": each for name, each in targets.items()})
    return 1 if languages["c"][modes.DEFAULT.name] else 0


def _show(facts: dict[str, str], columns: dict[str, Problems]) -> None:
    console, table, notes = Console(), Table("mode", *columns, box=None, pad_edge=False), []
    for name in modes.MODES:
        cells = []
        for problems in columns.values():
            why = problems.get(name, "that mode needs an x86_64 processor.")
            if why and why not in notes:
                notes.append(why)
            cells.append(
                Text(f"no [{notes.index(why) + 1}]", "red") if why else Text("works", "green")
            )
        table.add_row(name, *cells)
    print(*(printable(f"{name:8} {fact}") for name, fact in facts.items()), "", sep="\n")
    console.print(table)
    print("", *(printable(f"[{n}] {why}") for n, why in enumerate(notes, 1)), sep="\n")


def _verdicts(problems: Problems) -> dict[str, dict[str, object]]:
    return {name: {"available": not why, "reason": why} for name, why in problems.items()}


def _problems_in_cxx(in_c: Problems) -> Problems:
    own = _problems_with([modes.DEFAULT.name, modes.MSAN.name], "c++")
    return {name: why or own.get(name) or own[modes.DEFAULT.name] for name, why in in_c.items()}


def _problems_in_d(facts: dict[str, str]) -> Problems:
    try:
        facts |= {"ldc": str(ldc.path)} if (ldc := present_ldc()) else {}
    except RedzoneError as error:
        return dict.fromkeys(modes.MODES, str(error))
    return _problems_with([*modes.MODES], "d")


def _problems_under_emulation() -> Problems:
    names = [name for name, mode in modes.MODES.items() if modes.AARCH64 in mode.machines]
    if not can_emulate():
        return dict.fromkeys(
            names, f"no emulator yet. `redzone run --target={_AARCH64}` installs one."
        )
    return _problems_with(names, "c", _AARCH64)


def _problems_with(names: list[str], language: str, target: str = "") -> Problems:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        problems = pool.map(lambda name: problem_with(modes.MODES[name], language, target), names)
        # A mode's first try builds its runtime, which takes many seconds.
        console = Console(stderr=True)
        title = f"Trying {LANGUAGES[language]}{target and f' on {target}'}"
        shown = track(
            problems, title, len(names), console=console, transient=True,
            disable=not console.is_terminal,
        )  # fmt: skip
        return dict(zip(names, shown, strict=True))

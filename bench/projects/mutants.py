"""Runs a seeded sample of the mutants that a project's tests reach, under each tool."""

import random
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from catalogue import Project
from planting import UNLOCKED, Mutant, plant
from trees import Tool, Tree, clangs, native, ours, prepared, valgrind

from redzone.evaluate import steps
from redzone.report.finding import UNINITIALIZED
from redzone.toolchain.find import find_toolchain

_HERE = Path(__file__).parent.absolute()
_LOCKING = ("mutex_lock", "mutex_unlock", "cond_wait", "cond_timedwait")
_FAIL_FAST = {"FAIL_FAST": "--stop-on-failure"}


class Trial(NamedTuple):
    project: str
    mutant: Mutant
    mode: str
    ours: bool  # whether it was caught
    peers: bool


@cache
def build_flags(output: Path) -> str:
    library = output / "libmutant.so"
    build = [*find_toolchain().command(), "-O2", "-shared", "-fPIC", _HERE / "mutant.c"]
    subprocess.run([*build, "-o", library], check=True)
    renamed = " ".join(f"-Dpthread_{name}=mutant_{name}" for name in _LOCKING)
    linking = f"-Qunused-arguments -L{output} -lmutant -Wl,-rpath,{output}"
    return f"-include {_HERE}/mutant.h {renamed} {linking}"


def trials_of(
    project: Project, output: Path, seed: int, count: int, *, leaves_unset: bool
) -> Iterator[Trial]:
    """With `leaves_unset`, the bugs are dropped initialisations, and the peer is Valgrind."""
    if not (sites := project.mutate) or (leaves_unset and not project.suits_valgrind):
        return
    name = "unset" if leaves_unset else "mutated"
    source = Tree(project, native(), output / project.name / name)
    source.make(prepared(project, output), "")
    listing = source.folder / "mutants.json"
    planted = steps.once(
        listing, lambda: {"mutants": plant(source.path, sites, leaves_unset=leaves_unset)}
    )["mutants"]

    @cache
    def built(tool: Tool) -> tuple[Tree, set[str]]:
        """With what it finds while no mutant is in force."""
        folder = output / project.name / f"{name}-{tool.name}"
        tree = Tree(project, tool.with_flags(build_flags(output)), folder)
        if not tree.make(source.path, project.build):
            raise SystemExit(f"the mutants do not build: see {folder}/build.err.")
        log = {"MUTANT_LOG": f"{folder}/reached"} if tool == native() else {}
        usual = steps.once(folder / "usual.json", lambda: tree.test(**_FAIL_FAST, **log)._asdict())
        if tool == valgrind() and usual["status"]:
            raise SystemExit(f"the tests fail under Valgrind: see {folder}/logs.")
        return tree, set(usual["findings"])

    def is_caught(mutant: Mutant, tool: Tool) -> bool:
        tree, usual = built(tool)
        run = steps.once(
            tree.folder / f"{mutant.number}.json",
            lambda: tree.test(limit=30, MUTANT=str(mutant.number), **_FAIL_FAST)._asdict(),
        )
        new = set(run["findings"]) - usual
        return any(each.startswith(UNINITIALIZED) for each in new) if leaves_unset else bool(new)

    numbers = sorted(set(map(int, (built(native())[0].folder / "reached").read_text().split())))
    for number in sorted(random.Random(seed).sample(numbers, min(count, len(numbers)))):
        mutant = Mutant(*planted[number])
        mode = "uninit" if leaves_unset else "race" if mutant.kind == UNLOCKED else "address"
        peer = valgrind() if leaves_unset else clangs(mode)
        caught = (is_caught(mutant, tool) for tool in (ours(mode), peer))
        yield Trial(project.name, mutant, mode, *caught)

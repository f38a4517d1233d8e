"""Real projects under redzone and under clang's sanitizers, as they are and with planted bugs."""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import mutants
import suites
from catalogue import Project, read_projects
from planting import KINDS, UNSET

from redzone.evaluate import steps
from redzone.modes import TYPE
from redzone.toolchain.find import find_toolchain


def show(*rows: list[object]) -> None:
    header, *body = rows
    for row in (header, ["---"] * len(header), *body):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def show_trials(trials: list[mutants.Trial], peer: str) -> None:
    groups = {kind: [t for t in trials if t.mutant.kind == kind] for kind in (*KINDS, UNSET)}
    show(
        ["Planted", "Mutants", "redzone", peer],
        *(
            [kind, len(group), sum(t.ours for t in group), sum(t.peers for t in group)]
            for kind, group in (groups | {"All": trials}).items()
            if group
        ),
    )
    catchers = {(True, False): "redzone", (False, True): peer, (False, False): "neither"}
    show(
        ["Project", "Mutant", "Planted", "At", "Caught by"],
        *(
            [t.project, *t.mutant, catchers[t.ours, t.peers]]
            for t in trials
            if not (t.ours and t.peers)
        ),
    )


parser = argparse.ArgumentParser("python bench/projects", description=__doc__)
parser.add_argument("names", nargs="*", help="of projects; all by default")
parser.add_argument("--only", choices=["suites", "mutants", "unset"])
parser.add_argument("--mode", action="append", default=[], help="of the suites; all by default")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--count", type=int, default=40, help="of mutants in each project")
parser.add_argument("--output", type=Path, default="build/projects", help="where a run resumes")
options = parser.parse_args()

# One clang for every mode, and for the peers.
os.environ["REDZONE_CLANG"] = str(find_toolchain(TYPE).clang)
print(f"clang {find_toolchain().version}\n")
output = options.output.absolute()
output.mkdir(parents=True, exist_ok=True)
projects = [each for each in read_projects() if each.name in (options.names or [each.name])]


def trials_of(project: Project, *, leaves_unset: bool) -> list[mutants.Trial]:
    sample = output, options.seed, options.count
    return [*mutants.trials_of(project, *sample, leaves_unset=leaves_unset)]


with ThreadPoolExecutor(os.cpu_count()) as pool:
    try:
        if options.only in (None, "suites"):
            tables = pool.map(lambda each: [*suites.rows_of(each, output, options.mode)], projects)
            header = ["Project", "Mode", "redzone", "clang", "Only redzone", "Only clang"]
            show(header, *(row for table in tables for row in table))
        for part, peer in (("mutants", "clang"), ("unset", "Valgrind")):
            if options.only in (None, part):
                mutants.build_flags(output)
                batches = pool.map(partial(trials_of, leaves_unset=part == "unset"), projects)
                show_trials([trial for batch in batches for trial in batch], peer)
    finally:
        steps.stop_all()

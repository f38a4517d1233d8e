"""Runs a project's own tests in each mode that applies, and under clang's sanitizer for it."""

from collections.abc import Iterator
from pathlib import Path

from catalogue import Project
from trees import Tool, Tree, clangs, native, ours, prepared

from redzone.evaluate import steps


def pairs_for(project: Project) -> Iterator[tuple[Tool, Tool]]:
    yield ours("address+uninit"), clangs("address")
    yield ours("address", "--strict"), clangs("address")
    if project.has_threads:
        yield ours("race"), clangs("race")
    if project.is_slow:
        return
    yield ours("address"), clangs("address")
    yield ours("guard"), native()
    if project.is_extension:  # the rest need the program itself to be checked
        return
    for mode in ("tag", "type", "clang-asan", "ubsan"):
        yield ours(mode), clangs(mode)
    if not project.is_cxx:  # an unchecked C++ library gives false alarms
        yield ours("msan"), clangs("msan")


def outcome_of(project: Project, tool: Tool, output: Path) -> steps.Record:
    tree = Tree(project, tool, output / project.name / tool.name)

    def build_and_test() -> steps.Record:
        if not tree.make(prepared(project, output), project.build):
            return {"failure": "does not build", "findings": []}
        everything = "sample_rate=1:max_simultaneous_allocations=4096" * (tool.name == "guard")
        return tree.test(everything, limit=300)._asdict()

    return steps.once(tree.folder / "outcome.json", build_and_test)


def rows_of(project: Project, output: Path, modes: list[str]) -> Iterator[list[str]]:
    """With no `modes`, in all."""
    for pair in (each for each in pairs_for(project) if not modes or each[0].name in modes):
        mine, theirs = (outcome_of(project, tool, output) for tool in pair)
        found, expected = set(mine["findings"]), set(theirs["findings"])
        differences = (_listed(found - expected), _listed(expected - found))
        yield [project.name, pair[0].name, _verdict(mine), _verdict(theirs), *differences]


def _verdict(outcome: steps.Record) -> str:
    if outcome["findings"]:
        return f"{len(outcome['findings'])} found"
    if failure := outcome.get("failure"):
        return failure
    return steps.describe(outcome["status"]) if outcome["status"] else "clean"


def _listed(findings: set[str]) -> str:
    return ", ".join(sorted(findings)[:6] + ["..."] * (len(findings) > 6))

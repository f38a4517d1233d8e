"""A Meson project's tests. Running them here, not through Meson, saves its start for each."""

import json
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

from redzone.errors import RedzoneError
from redzone.runner.suites.base import Suite, Test, Workshop, not_built

_SKIPPED, _HARD_ERROR = 77, 99


def prepare(workshop: Workshop) -> Suite:
    settings, build = workshop.settings, workshop.build
    if not (build / "build.ninja").exists():
        options = [*_cross_options(workshop), *settings.configure]
        ending = workshop.call("meson", "setup", *options, build, settings.folder)
        if ending.status:
            return Suite([], not_built("Meson could not configure the project", ending))
    targets = ["all", "meson-test-prereq", *settings.targets]
    return workshop.build_and_list(
        ["ninja", "-k", "0", "-j", str(settings.jobs), *targets], lambda: _listed(workshop)
    )


def _cross_options(workshop: Workshop) -> list[str]:
    if not workshop.is_cross:
        return []

    def quoted(*words: str) -> str:
        return "[" + ", ".join(f"'''{word}'''" for word in words) + "]"

    machine, path = workshop.toolchain.machine, workshop.folder / "cross.ini"
    cc, cxx = (quoted(workshop.environment[name]) for name in ("CC", "CXX"))
    path.write_text(
        f"[binaries]\nc = {cc}\ncpp = {cxx}\nar = 'ar'\nstrip = 'strip'\n"
        f"exe_wrapper = {quoted(*workshop.emulator())}\n"
        f"[host_machine]\nsystem = 'linux'\ncpu_family = '{machine}'\ncpu = '{machine}'\n"
        "endian = 'little'\n"
    )
    return [f"--cross-file={path}"]


def _listed(workshop: Workshop) -> list[Test]:
    entries = json.loads(workshop.ask("meson", "introspect", "--tests", workshop.build))
    details = _details(workshop)
    uses = Counter(entry["name"] for entry in entries)
    names = [f"{e['suite'][0]}/" * (uses[e["name"]] > 1) + e["name"] for e in entries]

    @cache
    def ahead_of(priority: int, is_parallel: bool) -> frozenset[str]:
        """Higher priorities start first, which orders two tests only if one runs alone."""
        return frozenset(
            name
            for name, other in zip(names, entries, strict=True)
            if other["priority"] > priority and not (is_parallel and other["is_parallel"])
        )

    tests = []
    for name, entry, detail in zip(names, entries, details, strict=True):
        if detail["is_excluded"]:
            continue
        is_tap = entry["protocol"] == "tap"
        program = Path(entry["cmd"][0])
        emulator = workshop.emulator() * program.is_relative_to(workshop.build)
        tests.append(
            Test(
                name,
                [*detail["wrapper"], *emulator, *entry["cmd"]],
                workshop.build / (entry["workdir"] or ""),
                detail["variables"],
                timeout=max(entry["timeout"], 0) * max(detail["multiplier"], 0),
                will_fail=detail["should_fail"],
                may_crash=not is_tap,
                skip_status=None if is_tap else _SKIPPED,
                error_status=_HARD_ERROR,
                speaks_tap=is_tap,
                after=ahead_of(entry["priority"], entry["is_parallel"]),
                is_serial=not entry["is_parallel"],
            )
        )
    return tests


def _details(workshop: Workshop) -> list[dict[str, Any]]:
    setup, script = workshop.settings.setup, Path(__file__).with_name("meson_tests.py")
    answer = json.loads(workshop.ask("meson", "runpython", script, workshop.build, setup))
    known = answer["setups"]
    if setup and not any(setup in (name, name.partition(":")[2]) for name in known):
        raise RedzoneError(
            f"there is no test setup {setup!r}. The project has: {', '.join(known) or 'none'}."
        )
    return list(answer["tests"])

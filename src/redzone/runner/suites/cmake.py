"""A CMake project's tests. Running them here, not through CTest, saves its start for each."""

import json
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from redzone.errors import RedzoneError
from redzone.report.results import Outcome
from redzone.runner.suites import resources
from redzone.runner.suites.base import (
    DEFAULT_TIMEOUT,
    Obstacle,
    Patterns,
    Suite,
    Test,
    Workshop,
    not_built,
)

Properties = dict[str, Any]

_ROLES = "SETUP", "CLEANUP", "REQUIRED"
_CHANGE = re.compile("[^=]*=((|re|un)set|(string|path_list|cmake_list)_(ap|pre)pend):")


def prepare(workshop: Workshop) -> Suite:
    settings, build = workshop.settings, workshop.build
    if not (build / "Makefile").exists() and not (build / "build.ninja").exists():
        ending = workshop.call("cmake", "-S", settings.folder, "-B", build, *_options(workshop))
        if ending.status:
            return Suite([], not_built("CMake could not configure the project", ending))
    go_on = ["-k", "0"] if (build / "build.ninja").exists() else ["-k"]
    targets = ["--target", "all", *settings.targets]
    return workshop.build_and_list(
        ["cmake", "--build", str(build), *targets, "-j", str(settings.jobs), "--", *go_on],
        lambda: _listed(workshop),
    )


def _options(workshop: Workshop) -> list[str]:
    own = workshop.settings.configure
    has_generator = "CMAKE_GENERATOR" in os.environ or any(word.startswith("-G") for word in own)
    options = ["-GNinja"] * bool(shutil.which("ninja") and not has_generator)
    if workshop.is_cross:
        options += (
            "-DCMAKE_SYSTEM_NAME=Linux",
            f"-DCMAKE_SYSTEM_PROCESSOR={workshop.toolchain.machine}",
            f"-DCMAKE_CROSSCOMPILING_EMULATOR={';'.join(workshop.emulator())}",
        )
    return [*options, *own]


def _listed(workshop: Workshop) -> list[Test]:
    listing = workshop.ask("ctest", "--show-only=json-v1").decode(errors="surrogateescape")
    entries = json.loads(listing[listing.index("{") :])["tests"]
    properties = [{p["name"]: p["value"] for p in entry.get("properties", ())} for entry in entries]
    for own in properties:
        if own.get("DISABLED"):
            own |= {f"FIXTURES_{role}": () for role in _ROLES}
    by_fixture: dict[tuple[str, str], set[str]] = {}
    for entry, own in zip(entries, properties, strict=True):
        for role in _ROLES:
            for fixture in own.get(f"FIXTURES_{role}", ()):
                by_fixture.setdefault((role, fixture), set()).add(entry["name"])

    def related(own: Properties, own_role: str, *roles: str) -> frozenset[str]:
        fixtures = own.get(f"FIXTURES_{own_role}", ())
        return frozenset(n for f in fixtures for r in roles for n in by_fixture.get((r, f), ()))

    return [
        replace(
            _test(entry, own, workshop.build),
            setups=(setups := related(own, "REQUIRED", "SETUP")),
            cleanups=related(own, "REQUIRED", "CLEANUP"),
            after=setups | related(own, "CLEANUP", "SETUP", "REQUIRED") | {*own.get("DEPENDS", ())},
        )
        for entry, own in zip(entries, properties, strict=True)
    ]


def _test(entry: dict[str, Any], own: Properties, build: Path) -> Test:
    def patterns(key: str) -> Patterns:
        listed = own.get(f"{key}_REGULAR_EXPRESSION", ())
        return tuple(_pattern(entry["name"], text) for text in listed)

    def obstacle() -> Obstacle | None:
        for file in own.get("REQUIRED_FILES", ()):
            if not os.path.exists(folder / file):
                return Obstacle(Outcome.FAILED, f"it requires {file}, which is missing")
        for change in own.get("ENVIRONMENT_MODIFICATION", ()):
            if not _CHANGE.match(change):
                return Obstacle(Outcome.FAILED, f"{change} is no way to modify a variable")
        if "RESOURCE_GROUPS" in own and (supply := resources.specification_of(build)):
            if (given := resources.variables_for(own["RESOURCE_GROUPS"], supply)) is None:
                return Obstacle(Outcome.FAILED, f"it needs more resources than {supply} has")
            test.variables.update(given)
        return None

    folder = build / own.get("WORKING_DIRECTORY", "")
    timeout = own.get("TIMEOUT", DEFAULT_TIMEOUT)
    test = Test(
        entry["name"],
        entry.get("command", []),
        folder,
        _variables(own),
        timeout=timeout and timeout + own.get("TIMEOUT_AFTER_MATCH", {}).get("timeout", 0),
        make_ready=obstacle,
        will_fail=own.get("WILL_FAIL", False),
        skip_status=own.get("SKIP_RETURN_CODE"),
        passes_on=patterns("PASS"),
        fails_on=patterns("FAIL"),
        skips_on=patterns("SKIP"),
        locks=frozenset(
            [*own.get("RESOURCE_LOCK", ()), *["resources"] * ("RESOURCE_GROUPS" in own)]
        ),
        is_serial=own.get("RUN_SERIAL", False),
    )
    if own.get("DISABLED"):
        return replace(test, command=["true"]).hindered_by(
            Obstacle(Outcome.SKIPPED, "it is disabled")
        )
    return test


def _pattern(test: str, text: str) -> re.Pattern[bytes]:
    """In CMake's syntax, braces and escaped letters stand for themselves, and $ is the very end."""

    def translated(token: re.Match[str]) -> str:
        if token[0].startswith("["):
            return "[" + re.sub(r"[\\\[&|~]", r"\\\g<0>", token[0][1:])
        return r"\Z" if token[0] == "$" else re.escape(token[0][-1])

    try:
        ours = re.sub(r"\[\^?]?[^]]*]|\\.|[{}$]", translated, text, flags=re.DOTALL)
        return re.compile(os.fsencode(ours), re.DOTALL)
    except re.error as error:
        raise RedzoneError(f"the test {test} has the bad pattern {text!r}: {error.msg}.") from None


def _variables(own: Properties) -> dict[str, str | None]:
    first = dict(entry.partition("=")[::2] for entry in own.get("ENVIRONMENT", ()))
    variables: dict[str, str | None] = {**first}
    for entry in own.get("ENVIRONMENT_MODIFICATION", ()):
        name, _, change = entry.partition("=")
        operation, _, value = change.partition(":")
        kind, _, side = operation.rpartition("_")
        old = variables.get(name, os.environ.get(name))
        parts = [*filter(None, [old]), value][:: 1 if side == "append" else -1]
        joined = {"path_list": ":", "cmake_list": ";"}.get(kind, "").join(parts)
        whole = {"set": value, "unset": None, "reset": first.get(name, os.environ.get(name))}
        variables[name] = whole.get(operation, joined)
    return variables

"""Holds the runtime's includes to one direction, and its shared folders to naming no checker."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from redzone.toolchain.unit import CHECKERS, SHARED_FOLDERS, SOURCES

INCLUDE = re.compile(r'^#include "(.*)/[^/]*"', re.MULTILINE)


def may_include(folder: str, other: str) -> bool:
    ours, theirs = folder.split("/"), other.split("/")
    if ours[0] == "checkers":
        return theirs[0] in SHARED_FOLDERS or theirs[:2] == ours[:2]
    top = ours[0] if ours[0] in SHARED_FOLDERS else SHARED_FOLDERS[0]
    return theirs[0] in SHARED_FOLDERS[: SHARED_FOLDERS.index(top) + 1]


def faults_of(path: Path, checker_name: re.Pattern[str]) -> Iterator[str]:
    text, folder = path.read_text(), path.parent.relative_to(SOURCES).as_posix()
    for other in INCLUDE.findall(text):
        if not may_include(folder, other):
            yield f"{path}: {folder} may not include from {other}."
    if not path.is_relative_to(CHECKERS):
        yield from (
            f"{path}: a shared file names {name[0]}." for name in checker_name.finditer(text)
        )


names = "|".join(folder.name for folder in CHECKERS.iterdir())
named = re.compile(rf"\bRZ_WITH_({names.upper()})\w*|\b({names})_(on|answer)_\w+|checkers/\w+")
faults = [fault for path in sorted(SOURCES.rglob("*.[ch]")) for fault in faults_of(path, named)]
sys.exit("\n".join(faults) or None)

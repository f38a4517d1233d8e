"""Writes each module of `redzone.abi` as a C header, in the way that package describes."""

import importlib
import pkgutil
import re
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from redzone import abi

_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")


def write_abi_headers(folder: Path) -> None:
    for part in pkgutil.iter_modules(abi.__path__):
        module = importlib.import_module(f"{abi.__name__}.{part.name}")
        lines = ("#pragma once", *_definitions(module))
        (folder / f"{part.name}_abi.h").write_text("".join(f"{line}\n" for line in lines))


def _definitions(module: ModuleType) -> Iterator[str]:
    yield from (f"#define RZ_{name} {number:#x}" for name, number in _numbers(module))
    for group in vars(module).values():
        if isinstance(group, type):
            prefix = "RZ_" + _WORD_BOUNDARY.sub("_", group.__name__).upper()
            members = (f"{prefix}_{name} = {number:#x}" for name, number in _numbers(group))
            yield f"enum {prefix.lower()} {{ {', '.join(members)} }};"


def _numbers(namespace: object) -> list[tuple[str, int]]:
    return [(name, value) for name, value in vars(namespace).items() if name.isupper()]

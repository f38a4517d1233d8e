"""Puts a mode's runtime together from its row: the sources, and the code that joins them.

It is compiled as one unit, so that events and fast paths inline across files.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from redzone.modes import MACHINES, X86_64, Heap, Mode
from redzone.toolchain.abi_headers import write_abi_headers
from redzone.toolchain.dispatch import Dispatch
from redzone.toolchain.interceptors import interceptors

SOURCES = Path(__file__).resolve().parent.parent / "runtime"
CHECKERS = SOURCES / "checkers"

# Each may include only those before it.
SHARED_FOLDERS = ("base", "process", "findings", "heap", "libc", "d")

_THREAD_STATE = re.compile(r"^RZ_THREAD_STATE\((\w+)\);", re.MULTILINE)


def sources_of(mode: Mode, machine: str) -> list[Path]:
    whole = [f"{folder}/*" for folder in SHARED_FOLDERS if mode.heap or folder != "heap"]
    some = sorted(mode.shares_only, key=lambda file: SHARED_FOLDERS.index(file.partition("/")[0]))
    patterns = (*(some or whole), *(f"checkers/{name}/*" for name in mode.checkers))
    paths = (path for pattern in patterns for path in sorted(SOURCES.glob(f"{pattern}.c")))
    others = tuple(other for other in MACHINES if other != machine)
    return [path for path in paths if not path.stem.endswith(others)]


def option_tables() -> list[Path]:
    """Every mode accepts every option, so that one setting can serve a whole test suite."""
    return [*sorted(SOURCES.glob("*/options.def")), *sorted(CHECKERS.rglob("options.def"))]


def write_unit(mode: Mode, machine: str, folder: Path) -> Path:
    """Returns the main file. The headers beside it must be on the include path."""
    sources = sources_of(mode, machine)
    code_by_part: dict[str, str] = {}
    for part, group in groupby(sources, key=lambda source: source.parent):
        files = (*group, *sorted(part.glob("*.h")))
        code_by_part[_prefix_of(part)] = "".join(file.read_text() for file in files)
    dispatch = Dispatch((SOURCES / "events.h").read_text(), code_by_part)

    constants = _constants(mode, machine) | dispatch.constants()
    constants |= {f"RZ_WITH_{part.upper()}": True for part in code_by_part}
    defines = (f"#define {name} {_in_c(value)}" for name, value in constants.items())
    _write(folder / "config.h", ["#pragma once", *defines])
    write_abi_headers(folder)
    _write(folder / "option_tables.h", [*map(_include, option_tables())])

    table = ['#include "libc/interceptors.h"']
    if "libc" in code_by_part:
        table += interceptors(dispatch.is_heard, "".join(code_by_part.values()))
    _write(folder / "libc_table.h", ["#pragma once", *table])

    parts = dict.fromkeys(source.parent for source in sources)
    headers = [header for part in parts for header in sorted(part.glob("*.h"))]
    _write(folder / "thread_record.h", ["#pragma once", *_thread_record(headers)])

    start = ['#include "events.h"', *dispatch.declarations()]
    end = ['#include "thread_record.h"', "RZ_DEFINE_THREAD_RECORD", *dispatch.definitions()]
    _write(folder / "runtime.c", [*start, *map(_include, sources), *end])
    return folder / "runtime.c"


def _thread_record(headers: list[Path]) -> Iterator[str]:
    """The shared part of a thread's record, and then what RZ_THREAD_STATE adds."""
    parts = {h: found[1] for h in headers if (found := _THREAD_STATE.search(h.read_text()))}
    yield from map(_include, (SOURCES / "process" / "thread.h", *parts))
    fields = "".join(f"  struct rz_{part}_thread {part};\n" for part in parts.values())
    yield f"struct rz_thread_record {{\n  struct rz_thread shared;\n{fields}}};"
    yield "#define RZ_DEFINE_THREAD_RECORD " + " ".join(
        [
            "const size_t rz_thread_record_size = sizeof(struct rz_thread_record);",
            *(f"RZ_DEFINE_THREAD_STATE({part})" for part in parts.values()),
        ]
    )


def _prefix_of(part: Path) -> str:
    """Of the listeners in a folder."""
    return "_".join(part.relative_to(SOURCES).parts).removeprefix("checkers_")


def _constants(mode: Mode, machine: str) -> dict[str, str | int]:
    constants: dict[str, str | int] = {
        "RZ_CONFIG_NAME": mode.runtime,
        "RZ_CONFIG_CONTEXTS": mode.keeps_contexts,
        "RZ_CONFIG_STATUS": mode.status,
        "RZ_CONFIG_OPTIONS": mode.default_options,
    }
    heap = mode.heap or Heap()
    heap = heap if machine == X86_64 else heap._replace(aliases=1)
    return constants | {f"RZ_HEAP_{name.upper()}": value for name, value in heap._asdict().items()}


def _in_c(value: str | int) -> str:
    return f'"{value}"' if isinstance(value, str) else str(int(value))


def _include(path: Path) -> str:
    return f'#include "{path.relative_to(SOURCES)}"'


def _write(path: Path, lines: list[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines))

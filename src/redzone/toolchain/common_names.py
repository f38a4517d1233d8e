"""Lets the runtime replace libc's `glob` or `wait`, and yet hide nobody's own of that name.

The runtime defines `__redzone_libc_glob`. A program gets a weak `glob` that jumps there, from an
object just before libc: so its own objects and archives come first. The names that its shared
libraries define are left out of that object, but for a vital one that a library only wraps. A
preloaded runtime comes before everything, so it has `glob` under libc's versions alone, which a
library's own symbol does not have.

Only what this libc has is defined, so no configure script is misled. A function that it keeps only
for old programs, such as `__xstat`, is defined under its old version, which no new link can use.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from redzone import libc, llvm
from redzone.errors import RedzoneError
from redzone.modes import AARCH64
from redzone.toolchain.cache import cached
from redzone.toolchain.exports import Export, exports_of, imports_of, shared_libraries
from redzone.toolchain.interceptors import is_vital

_PREFIX = "__redzone_libc_"
_PARTS_OF_LIBC = ("libc.so.6", "libpthread.so.0", "librt.so.1", "libdl.so.2")
_OF_THE_SYSTEM = re.compile(r"lib(c|m|pthread|rt|dl|util|resolv|anl|gcc_s|stdc\+\+)\.so")
_NAMES, _STUBS, _SCRIPT = "names", "stubs.o", "versions"
_AS_RUNTIME_CODE = '.section redzone_text, "ax", @progbits; .p2align 2'
_NO_EXECUTABLE_STACK = '.section .note.GNU-stack, "", @progbits\n'

Clang = Callable[..., str]  # runs it, and gives its output


def among(symbols: list[str], clang: Clang) -> dict[str, list[Export]]:
    """The names that the runtime replaces in this way, each with all of libc's versions of it."""
    names = {symbol.removeprefix(_PREFIX) for symbol in symbols if symbol.startswith(_PREFIX)}
    if not names:
        return {}
    versions: dict[str, list[Export]] = defaultdict(list)
    for part in _PARTS_OF_LIBC:
        known = set(versions)
        for export in exports_of(Path(clang(f"-print-file-name={part}").strip())):
            if export.name in names and export.name not in known:
                versions[export.name].append(export)
    if not versions:
        raise RedzoneError("cannot build the runtime: clang finds no libc.so.6. Install glibc's.")
    return versions


def exported_by_program(symbols: list[str], names: dict[str, list[Export]]) -> list[str]:
    """It need not export what only its stubs call."""
    own = (symbol for symbol in symbols if not symbol.startswith(_PREFIX))
    return list(dict.fromkeys([*own, *names, *map(_symbol_for, names.values())]))


def _current(versions: list[Export]) -> list[Export]:
    """Those that are the same function as the default one, if there is one, with that first."""
    default = max(versions, key=lambda each: each.is_default)
    return [default, *(v for v in versions if v.address == default.address and v != default)]


def add_versioned(module: llvm.Module, names: dict[str, list[Export]], folder: Path) -> None:
    current = [each for versions in names.values() for each in _current(versions)]
    module.append_assembly(
        "\n".join(f".symver {_PREFIX}{e.name}, {e.name}@{e.version}" for e in current)
    )
    # The loader lets a library's first version stand for a symbol that has none.
    nodes = ["REDZONE", *sorted({each.version for each in current})]
    (folder / _SCRIPT).write_text("".join(f"{node} {{}};\n" for node in nodes))


def inputs_of_preloaded(folder: Path) -> list[str]:
    return [f"-Wl,--version-script={folder / _SCRIPT}"] if (folder / _SCRIPT).exists() else []


def write_stubs(names: dict[str, list[Export]], machine: str, folder: Path, clang: Clang) -> None:
    symbols = [*map(_symbol_for, names.values())]
    (folder / _NAMES).write_text("\n".join(symbols))
    _assemble(symbols, machine, folder, clang)


def _symbol_for(versions: list[Export]) -> str:
    """With no default version: GNU ld can hang if a library before the stubs has the same one."""
    first = _current(versions)[0]
    return first.name if first.is_default else f"{first.name}@{first.version}"


def inputs_of_program(folder: Path, link: Sequence[str], machine: str, clang: Clang) -> list[str]:
    """The object with the stubs that suit a linker's arguments."""
    if not (folder / _NAMES).exists():
        return []
    libraries = shared_libraries(link, ignored=_OF_THE_SYSTEM)
    symbols = (folder / _NAMES).read_text().split()
    ours = {each.partition("@")[0] for each in symbols}
    taken = {name for library in libraries for name in _taken_by(library, ours)}
    if (free := [each for each in symbols if each.partition("@")[0] not in taken]) != symbols:
        digest = hashlib.sha256(" ".join([folder.name, *free]).encode()).hexdigest()[:16]
        folder = cached(f"stubs-{digest}", lambda into, _: _assemble(free, machine, into, clang))
    return [str(folder / _STUBS)]


def _taken_by(library: Path, ours: set[str]) -> set[str]:
    """One that can look up libc's function is taken to wrap it, and to keep its meaning."""
    names = ours.intersection(export.name for export in exports_of(library))
    if names and imports_of(library) & {"dlsym", "dlvsym"}:
        rows = map(libc.row_for, names)
        return {row.name for row in rows if row.has("COMMON_WORD") or not is_vital(row)}
    return names


def _assemble(symbols: list[str], machine: str, folder: Path, clang: Clang) -> None:
    is_arm = machine == AARCH64
    lines = [] if is_arm else ["#include <cet.h>"]
    lines.append(_AS_RUNTIME_CODE)
    for symbol in symbols:
        name = symbol.partition("@")[0]
        jump = f"b {_PREFIX}{name}" if is_arm else f"_CET_ENDBR; jmp {_PREFIX}{name}"
        lines.append(f'.weak "{symbol}"; .type "{symbol}", @function; "{symbol}": {jump}')
    source = folder / "stubs.S"
    source.write_text("\n".join([*lines, _NO_EXECUTABLE_STACK]))
    clang(*["-fcf-protection"] * (not is_arm), "-c", source, "-o", folder / _STUBS)

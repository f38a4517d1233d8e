"""Lets the runtime replace libc's `wait` or `pause`, and yet hide no library's own of that name.

The runtime defines `__redzone_libc_wait`. A program gets `wait` from an archive just before libc,
so the linker takes it only if nothing earlier has the name. A preloaded runtime comes before
everything, so it has `wait` under libc's version alone, which a library's own symbol does not have.
"""

import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from redzone import llvm
from redzone.errors import RedzoneError
from redzone.modes import AARCH64
from redzone.toolchain.find import Toolchain

_PREFIX = "__redzone_libc_"
_OLDEST_VERSION = "GLIBC_2.2.5"  # on x86-64
_FIRST_ON_AARCH64 = "GLIBC_2.17"
_LATER_VERSIONS = {"splice": "GLIBC_2.5", "tee": "GLIBC_2.5"}
_REFERENCES, _ARCHIVE, _SCRIPT = "references.o", "common.a", "versions"
_NO_EXECUTABLE_STACK = '.section .note.GNU-stack, "", @progbits\n'
# One note of GNU properties, whose one entry sets IBT and SHSTK among the x86 features.
_CET_NOTE = """.section .note.gnu.property, "a", @note
.p2align 3
.long 4, 16, 5
.asciz "GNU"
.long 0xc0000002, 4, 3, 0
"""


def among(symbols: list[str]) -> list[str]:
    return [symbol.removeprefix(_PREFIX) for symbol in symbols if symbol.startswith(_PREFIX)]


def inputs_in(folder: Path) -> list[str]:
    """The linker arguments for what either of the functions below has left there."""
    if (folder / _SCRIPT).exists():
        return [f"-Wl,--version-script={folder / _SCRIPT}"]
    return [str(path) for name in (_REFERENCES, _ARCHIVE) if (path := folder / name).exists()]


def add_versioned(module: llvm.Module, names: list[str], folder: Path) -> None:
    versions = {name: _LATER_VERSIONS.get(name, _OLDEST_VERSION) for name in names}
    if module.is_for_aarch64:
        versions = dict.fromkeys(names, _FIRST_ON_AARCH64)
    for name, version in versions.items():
        module.append_assembly(f".symver {_PREFIX}{name}, {name}@{version}")
    # The loader lets a library's first version stand for a symbol that has none.
    nodes = ["REDZONE", *sorted(set(versions.values()))]
    (folder / _SCRIPT).write_text("".join(f"{node} {{}};\n" for node in nodes))


def write_archive(
    toolchain: Toolchain, names: list[str], folder: Path, run_clang: Callable[..., None]
) -> None:
    is_x86 = toolchain.machine != AARCH64
    with tempfile.TemporaryDirectory() as scratch:

        def assemble(code: str, output: Path) -> Path:
            source = Path(scratch, "source.s")
            source.write_text(code + _NO_EXECUTABLE_STACK + _CET_NOTE * is_x86)
            run_clang("-c", source, "-o", output)
            return output

        assemble("".join(f".globl {name}\n" for name in names), folder / _REFERENCES)
        jump = "endbr64; jmp" if is_x86 else "b"
        members = [
            assemble(
                f".weak {name}\n.type {name}, @function\n{name}: {jump} {_PREFIX}{name}\n",
                Path(scratch, f"{name}.o"),
            )
            for name in names
        ]
        archiver = toolchain.tool("llvm-ar") or toolchain.tool("ar")
        command: list[str | Path] = [archiver or "", "rcs", folder / _ARCHIVE, *members]
        if not archiver or subprocess.run(command, check=False).returncode:
            raise RedzoneError("cannot build the runtime: it needs `ar`, from binutils or LLVM.")

"""Links private copies of GCC's libbacktrace and C++ demangler into a runtime, where they exist.

With them a program names its own frames. runtime/findings/libraries.c is the other end. Every
symbol of theirs is made local or renamed, so a program may link its own copies too.
"""

import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from redzone.toolchain.find import Toolchain

IMPORT_PREFIX = "__redzone_import_"  # of what the runtime defines in place of libc's functions

_BACKTRACE = ("backtrace_create_state", "backtrace_pcinfo")


class _Source(NamedTuple):
    archive: str
    prefix: str  # that its functions have there


# For each library, the functions that we call, and the archives to try.
_LIBRARIES = {
    _BACKTRACE: (
        _Source("libbacktrace.a", ""),
        _Source("libstdc++exp.a", "__glibcxx_"),
        _Source("libstdc++_libbacktrace.a", "__glibcxx_"),
    ),
    ("demangle_callback",): (
        _Source("libsupc++.a", "__gcclibcxx_"),
        _Source("libstdc++.a", "__gcclibcxx_"),
    ),
}


def link_into(runtime: Path, toolchain: Toolchain, imports: Iterable[str]) -> None:
    """`imports` are the runtime's symbols that start with IMPORT_PREFIX."""
    renamings = [f"--redefine-sym={name.removeprefix(IMPORT_PREFIX)}={name}" for name in imports]
    copies = []
    for functions, sources in _LIBRARIES.items():
        copy = runtime.with_name(f"{functions[0]}.o")
        if any(_extract(toolchain, source, functions, renamings, copy) for source in sources):
            copies.append(copy)
    whole = runtime.with_name("whole.o")
    if copies and _link(toolchain, "-r", runtime, *copies, "-o", whole):
        whole.replace(runtime)
    for copy in copies:
        copy.unlink()


def _extract(
    toolchain: Toolchain, source: _Source, functions: Iterable[str], renamings: list[str], to: Path
) -> bool:
    archive = _ask(toolchain, f"-print-file-name={source.archive}")
    objcopy = shutil.which(_ask(toolchain, "-print-prog-name=objcopy"))
    objcopy = objcopy or toolchain.tool("llvm-objcopy")
    if not (objcopy and Path(archive).is_absolute()):
        return False
    names = {source.prefix + function: f"__redzone_{function}" for function in functions}
    required = [f"-Wl,--require-defined={name}" for name in names]
    entries = [f"--redefine-sym={old}={new}" for old, new in names.items()]
    return (
        _link(toolchain, "-r", *required, archive, "-o", to)
        and _succeeds(objcopy, "--strip-debug", *(f"--keep-global-symbol={n}" for n in names), to)
        and _succeeds(objcopy, *entries, *renamings, to)
        # An archive that is not position independent would fail the program's link.
        and _link(toolchain, "-shared", "-Wl,-z,text", to, "-o", "/dev/null")
    )


def _ask(toolchain: Toolchain, question: str) -> str:
    command = [*toolchain.command(), question]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def _link(toolchain: Toolchain, *arguments: str | Path) -> bool:
    return _succeeds(*toolchain.command(), "-nostdlib", *arguments)


def _succeeds(*command: str | Path) -> bool:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return done.returncode == 0

"""Our compilers as programs of one word, for tools that give a compiler no flags of its own."""

import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

ENTRY_POINTS = {"redzone-cc": "cc", "redzone-c++": "cxx", "redzone-ldc2": "ldc2"}
ARCHIVERS = {"redzone-llvm-ar": "ar", "redzone-llvm-ranlib": "ranlib"}


def command_of(compiler: str) -> list[str]:
    """It works wherever the package is installed, and whatever is on PATH."""
    function = (ENTRY_POINTS | ARCHIVERS)[compiler]
    return [
        sys.executable,
        "-P",
        "-c",
        f"from redzone.cli.compilers import {function}; {function}()",
    ]


def write_launcher(folder: Path, compiler: str, flags: Sequence[str]) -> Path:
    path = folder / compiler
    words = shlex.join([*command_of(compiler), *flags])
    path.write_bytes(os.fsencode(f'#!/bin/sh\nexec {words} "$@"\n'))
    path.chmod(0o755)
    return path

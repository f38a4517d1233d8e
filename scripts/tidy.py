"""Runs clang-tidy on each file of the runtime, as a part of the first mode that uses it.

The static analyser takes most of the time, so it runs only with --full.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from redzone import modes
from redzone.toolchain.machines import cross_flags, host
from redzone.toolchain.runtime import language_flags
from redzone.toolchain.unit import SOURCES, sources_of, write_unit


@cache
def flags_for(mode: modes.Mode, machine: str) -> list[str]:
    generated = Path(tempfile.mkdtemp(dir=scratch))
    write_unit(mode, machine, generated)
    target = cross_flags(machine) if machine != host() else ()
    return [*target, *language_flags(mode, ["python", "-I", "script"]), f"-I{generated}"]


def command_for(path: Path) -> list[str]:
    machine = modes.AARCH64 if path.stem.endswith(modes.AARCH64) else modes.X86_64
    mode = next((m for m in modes.MODES.values() if path in sources_of(m, machine)), modes.DEFAULT)
    command = ["clang-tidy", "--quiet", "--warnings-as-errors=*", str(path)]
    command += ["--checks=-clang-analyzer-*"] * ("--full" not in sys.argv)
    return [*command, "--", *flags_for(mode, machine)]


with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
    commands = [command_for(path) for path in sorted(SOURCES.rglob("*.c"))]
    sys.exit(any([*pool.map(subprocess.call, commands)]))

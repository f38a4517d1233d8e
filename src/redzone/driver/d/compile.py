"""From one of LDC's bitcode files to a checked object."""

import glob
import subprocess
from pathlib import Path

from redzone import llvm
from redzone.driver import ignore
from redzone.driver.arguments import Request
from redzone.driver.pass_options import debugging, options_for
from redzone.errors import RedzoneError, unsupported_target
from redzone.instrument import d, instrument
from redzone.toolchain.find import Toolchain

# LDC leaves it unoptimised. A template that Phobos has instantiated too is still made here, since
# Phobos's copy has no checks.
BITCODE_FLAGS = (
    "-c", "-output-bc", "-O0", "-linkonce-templates", "-fno-discard-value-names",
    "-frame-pointer=all",
)  # fmt: skip


def read_bitcode(path: Path, request: Request, toolchain: Toolchain) -> llvm.Module:
    llvm.load(str(toolchain.library), *request.mode.optimiser_options)
    module = llvm.Module(str(path))
    if not module.triple.startswith(toolchain.machine) or not module.triple.endswith("linux-gnu"):
        raise unsupported_target(module.triple)
    return module


def add_checks(module: llvm.Module, request: Request, level: str, *, has_druntime: bool) -> None:
    mode, lists = request.mode, ignore.read_lists(request.ignore_lists)

    def is_ignored(symbol: llvm.Global) -> bool:
        place = module.describe(symbol) if lists else None
        kind = "fun" if isinstance(symbol, llvm.Function) else "global"
        source = place[1] if place else module.source_name
        return ignore.covers_d_symbol(lists, mode.sanitizers, kind, symbol.name, source)

    def optimise(module: llvm.Module) -> llvm.Module:
        module.run_passes(f"default<O{level}>", unroll=level not in "01")
        return module

    d.prepare(module, mode, is_ignored, has_druntime=has_druntime)
    unpadded = tuple(glob.escape(each.name) for each in module.variables() if is_ignored(each))
    options = options_for(request, level, unpadded)
    instrument(mode, module, optimise, options)
    if debugging("verify"):
        module.verify()


def write_object(
    module: llvm.Module, level: str, toolchain: Toolchain, bitcode: Path, output: Path
) -> None:
    """`bitcode` is a file to pass it through."""
    module.write(str(bitcode))
    output.parent.mkdir(parents=True, exist_ok=True)
    command = [
        *toolchain.command(), "-c", f"-O{level}", "-w", "-fPIC", "-ffunction-sections",
        "-fdata-sections", "-Xclang", "-disable-llvm-passes", str(bitcode), "-o", str(output),
    ]  # fmt: skip
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        cause = done.stderr.strip().partition("\n")[0] or "clang was stopped"
        raise RedzoneError(f"cannot compile {module.source_name}: {cause}.")

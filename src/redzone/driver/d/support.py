"""Builds what a checked D program is linked with, once for each compiler and mode."""

import hashlib
import subprocess
import sys
import tempfile
from enum import Enum, auto
from pathlib import Path

from redzone import llvm
from redzone.driver.arguments import Request
from redzone.driver.d.compile import BITCODE_FLAGS, read_bitcode, write_object
from redzone.driver.launchers import write_launcher
from redzone.errors import RedzoneError
from redzone.instrument import instrument
from redzone.instrument.options import RaceOptions
from redzone.modes import RACE
from redzone.toolchain.cache import cached
from redzone.toolchain.find import Toolchain
from redzone.toolchain.ldc import Ldc
from redzone.toolchain.runtime import PACKAGE, SOURCES

_EXPORTED = ("__redzone_d_", "__wrap_", "register_default_gcs", "llvm.")
_INTERPOSED = ("_d_dso_registry", "fiber_switchContext")  # see runtime/d/program/druntime.d
_SHOWN_IN_REPORTS = ("_D2GC", "__redzone_d_libraries")
# These order the program's own code by atomics, which Phobos's copies would hide from race mode.
_ORDER_BY_ATOMICS = "std.parallelism", "std.logger", "std.encoding"
_INIT_ONCE = "_D3std11concurrency__T8initOnce"


class Linking(Enum):
    WITHOUT_DRUNTIME = auto()
    LIBRARY = auto()
    STATIC_DRUNTIME = auto()  # a program, like the next
    SHARED_DRUNTIME = auto()


def link_flags(request: Request, ldc: Ldc, toolchain: Toolchain, linking: Linking) -> list[str]:
    """For LDC, after the user's own."""
    digest = hashlib.sha256(ascii((ldc, toolchain, sys.executable, PACKAGE)).encode())
    for path in sorted(PACKAGE.rglob("*")):
        if path.suffix in (".py", ".d"):
            digest.update(path.read_bytes())

    def build(folder: Path, _: Path) -> None:
        write_launcher(folder, "redzone-cc", [f"--mode={request.mode.name}"])
        druntime = SOURCES / "d" / "program" / "druntime.d"
        parts: dict[str, list[str | Path]] = {
            "support.o": [*sorted((SOURCES / "d").glob("*.d"))],
            "static.o": [druntime],
            "shared.o": ["-d-version=SharedDruntime", druntime],
        }
        for name, sources in parts.items():
            _build_unchecked(request, ldc, toolchain, sources, folder / name)
        if request.mode == RACE:
            _build_ordering(request, ldc, toolchain, folder)

    folder = cached(f"d-{request.mode.name}-{digest.hexdigest()[:16]}", build)
    common = [*folder.glob("*.a"), folder / "support.o", "--wrap=fiber_switchContext"]
    inputs = {
        Linking.WITHOUT_DRUNTIME: [],
        Linking.LIBRARY: common,
        Linking.STATIC_DRUNTIME: [*common, folder / "static.o", "--wrap=_d_dso_registry"],
        Linking.SHARED_DRUNTIME: [*common, folder / "shared.o"],
    }
    return [f"-gcc={folder / 'redzone-cc'}", *(f"-L={word}" for word in inputs[linking])]


def _build_unchecked(
    request: Request, ldc: Ldc, toolchain: Toolchain, sources: list[str | Path], output: Path
) -> None:
    bitcode = output.with_suffix(".bc")
    _run(ldc, *BITCODE_FLAGS, "-release", "-singleobj", f"-of={bitcode}", *sources)
    module = read_bitcode(bitcode, request, toolchain)
    # The program's instances of the same templates have checks, and must not stand in for ours.
    for symbol in (*module.functions(), *module.variables()):
        if not symbol.is_declaration and not symbol.name.startswith(_EXPORTED + _INTERPOSED):
            symbol.set_linkage(llvm.Linkage.INTERNAL)
            symbol.set_comdat(0)
    module.run_passes("default<O2>")
    for function in module.functions():
        if not function.is_declaration and not function.name.startswith(_SHOWN_IN_REPORTS):
            function.set_section("redzone_text")
    write_object(module, "2", toolchain, bitcode, output)
    bitcode.unlink()


def _build_ordering(request: Request, ldc: Ldc, toolchain: Toolchain, folder: Path) -> None:
    """As an archive, so that a program gets only the modules that it uses."""
    with tempfile.TemporaryDirectory() as scratch:
        members: list[list[str | Path]] = [[path] for path in sorted(SOURCES.glob("d/race/*.d"))]
        for name in _ORDER_BY_ATOMICS:
            importer = Path(scratch, f"{name.replace('.', '_')}.d")
            importer.write_text(f"import {name};")
            members.append([f"-i={name}", importer])
        objects = [Path(scratch, f"{number}.o") for number in range(len(members))]
        for sources, object_ in zip(members, objects, strict=True):
            bitcode = object_.with_suffix(".bc")
            _run(ldc, *BITCODE_FLAGS, "-g", "-release", "-singleobj", f"-of={bitcode}", *sources)
            module = read_bitcode(bitcode, request, toolchain)
            for function in module.functions():
                if not function.is_declaration and function.name.startswith(_INIT_ONCE):
                    function.set_linkage(llvm.Linkage.WEAK_ODR)  # it stays, for Phobos to call
            module.run_passes("default<O2>")
            instrument(RACE, module, lambda optimised: optimised, RaceOptions())
            write_object(module, "2", toolchain, bitcode, object_)
        _run(ldc, "-lib", *objects, f"-of={folder / 'libordering.a'}")


def _run(ldc: Ldc, *arguments: str | Path) -> None:
    done = subprocess.run(
        [ldc.path, *arguments],
        stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", check=False,
    )  # fmt: skip
    if done.returncode:
        cause = done.stderr.strip().partition("\n")[0]
        raise RedzoneError(
            f"cannot build the collector with LDC {ldc.version}: {cause}. "
            "Set REDZONE_LDC to an LDC of version 1.41 or 1.42."
        )

"""Builds a mode's runtime from the C sources in the package, once for each toolchain."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from redzone import llvm
from redzone.errors import OWN_FAILURE, RedzoneError
from redzone.modes import X86_64, Mode
from redzone.toolchain import common_names, symbol_libraries
from redzone.toolchain.cache import cached
from redzone.toolchain.find import Toolchain

PACKAGE = Path(__file__).resolve().parent.parent
SOURCES = PACKAGE / "runtime"
INCLUDE = SOURCES / "include"

_CODE_FLAGS = (
    "-O2", "-fPIC", "-fvisibility=hidden", "-fno-builtin", "-fexceptions", "-fno-stack-protector",
    "-fno-omit-frame-pointer", "-momit-leaf-frame-pointer",
)  # fmt: skip
# glibc 2.34 merged these. A preloaded runtime cannot count on the program to have loaded them.
_PARTS_OF_OLD_LIBC = ("-Wl,--no-as-needed", "-lpthread", "-ldl", "-lrt")


def language_flags(mode: Mode, reporter: list[str]) -> list[str]:
    """What any tool needs in order to parse the runtime."""
    words = ",".join('"{}"'.format("".join(f"\\{b:03o}" for b in os.fsencode(w))) for w in reporter)
    hook = f"__redzone_load_{mode.runtime.replace('+', '_')}"
    return [
        "-std=gnu2x", "-D_GNU_SOURCE", "-U_FORTIFY_SOURCE", f"-DRZ_REPORTER_COMMAND={words}",
        f"-DRZ_LOAD_HOOK={hook}", f'-DRZ_LOAD_HOOK_NAME="{hook}"', f"-DRZ_MARKER={mode.marker}",
        f"-DRZ_EXIT_FAILURE={OWN_FAILURE}", f'-DRZ_CLANGS_TOOL="{mode.clangs_tool}"',
        f"-I{SOURCES}",
        "-Wall", "-Wextra", "-Wno-unused-parameter",  # a listener takes all that its event gives
    ]  # fmt: skip


def program_inputs(toolchain: Toolchain, mode: Mode) -> list[str]:
    """The linker arguments that put the runtime into an executable."""
    folder = _built(toolchain, mode, is_preloaded=False)
    return [str(folder / "runtime.o"), f"--dynamic-list={folder / 'exports'}"]


def inputs_before_libc(toolchain: Toolchain, mode: Mode, link: list[str]) -> list[str]:
    """Those that must follow the program's own libraries, given the linker's other arguments."""
    folder = _built(toolchain, mode, is_preloaded=False)
    return common_names.inputs_of_program(folder, link, toolchain.machine, partial(_run, toolchain))


def library_inputs(toolchain: Toolchain, mode: Mode) -> list[str]:
    """The same for a shared library, which uses the runtime of the program that loads it."""
    return [str(_built(toolchain, mode, is_preloaded=False) / "library.o")] if mode.has_pass else []


def preloadable(toolchain: Toolchain, mode: Mode) -> Path:
    if mode.is_clangs:
        raise RedzoneError(f"mode {mode.name} cannot be preloaded. Link the program in that mode.")
    return _built(toolchain, mode, is_preloaded=True) / "libredzone.so"


def _built(toolchain: Toolchain, mode: Mode, *, is_preloaded: bool) -> Path:
    reporter = [
        sys.executable,
        "-I",
        str(PACKAGE / "report" / "launch.py"),
        toolchain.tool("llvm-symbolizer") or "",
    ]
    flags = [*language_flags(mode, reporter), *_CODE_FLAGS, *["-DRZ_PRELOADED"] * is_preloaded]
    # The linker marks a program for CET only if each of its objects is marked.
    flags += ["-fcf-protection=full"] * (toolchain.machine == X86_64)
    identity = (
        toolchain,
        toolchain.clang.stat().st_mtime_ns,
        _libc_version(toolchain),
        flags,
        (mode.checkers, mode.heap, mode.shares_only, mode.status, mode.default_options),
    )
    digest = hashlib.sha256(ascii(identity).encode())
    for source in _inputs():
        digest.update(source.read_bytes())

    def build(folder: Path, _: Path) -> None:
        _compile_runtime(toolchain, mode, flags, folder, is_preloaded=is_preloaded)
        if is_preloaded:
            _run(
                toolchain,
                "-shared",
                "-Wl,-z,now",
                folder / "runtime.o",
                *common_names.inputs_of_preloaded(folder),
                *_PARTS_OF_OLD_LIBC,
                "-o",
                folder / "libredzone.so",
            )
        elif mode.has_pass:
            hooks = SOURCES / "shared_library" / "hooks.c"
            _run(toolchain, *flags, f"-I{folder}", "-c", hooks, "-o", folder / "library.o")

    return cached(f"{mode.runtime}-{digest.hexdigest()[:16]}", build)


def _libc_version(toolchain: Toolchain) -> str | bytes | None:
    """Or the header that holds it, since a sysroot may be replaced where it stands."""
    header = Path(toolchain.sysroot, "usr", "include", "features.h")
    has_own = toolchain.sysroot and header.is_file()
    return header.read_bytes() if has_own else os.confstr("CS_GNU_LIBC_VERSION")


def _inputs() -> Iterator[Path]:
    """All that a runtime is made from."""
    yield PACKAGE / "libc.py"
    yield from sorted((PACKAGE / "abi").glob("*.py"))
    yield from sorted(Path(__file__).parent.glob("*.py"))
    for folder, folders, names in os.walk(SOURCES):
        folders.sort()
        yield from (Path(folder, name) for name in sorted(names))


def _compile_runtime(
    toolchain: Toolchain, mode: Mode, flags: list[str], folder: Path, *, is_preloaded: bool
) -> None:
    from redzone.toolchain.unit import write_unit  # noqa: PLC0415 - most links never get here

    whole, bitcode = write_unit(mode, toolchain.machine, folder), folder / "runtime.bc"
    _run(
        toolchain,
        *flags,
        f"-I{folder}",
        "-emit-llvm",
        "-Xclang",
        "-disable-llvm-passes",
        "-c",
        whole,
        "-o",
        bitcode,
    )

    llvm.load(str(toolchain.library))
    module = llvm.Module(str(bitcode))
    exported, imports = [], []
    for symbol in (*module.functions(), *module.variables()):
        if symbol.is_declaration:
            continue
        if isinstance(symbol, llvm.Function):
            symbol.set_section("redzone_text")  # by which reports know our frames
        if symbol.name.startswith(symbol_libraries.IMPORT_PREFIX):
            imports.append(symbol.name)
        elif symbol.visibility == llvm.Visibility.HIDDEN:
            symbol.set_linkage(llvm.Linkage.INTERNAL)
        elif symbol.linkage not in (
            llvm.Linkage.INTERNAL,
            llvm.Linkage.PRIVATE,
            llvm.Linkage.APPENDING,
        ):
            exported.append(symbol.name)
    if not is_preloaded:
        module.append_assembly(_second_names(module))
    if names := common_names.among(exported, partial(_run, toolchain)):
        if is_preloaded:
            common_names.add_versioned(module, names, folder)
        else:
            common_names.write_stubs(names, toolchain.machine, folder, partial(_run, toolchain))
        exported = common_names.exported_by_program(exported, names)
    module.write(str(bitcode))
    (folder / "exports").write_text("{\n" + "".join(f'  "{name}";\n' for name in exported) + "};\n")
    _run(toolchain, *_CODE_FLAGS, "-c", bitcode, "-o", folder / "runtime.o")
    bitcode.unlink()
    symbol_libraries.link_into(folder / "runtime.o", toolchain, imports)


def _second_names(module: llvm.Module) -> str:
    """A program that defines `malloc` itself reaches ours as `__interceptor_malloc`."""
    lines = []
    for function in module.functions():
        name = function.name.removeprefix("__redzone_libc_")
        is_replacement = name != function.name or function.linkage == llvm.Linkage.WEAK
        if is_replacement and not name.startswith("__sanitizer_"):
            alias = f"__interceptor_{name}"
            lines.append(f".weak {alias}; .hidden {alias}; .set {alias}, {function.name}")
    return "\n".join(lines)


def _run(toolchain: Toolchain, *arguments: str | Path) -> str:
    command = [*toolchain.command(), "-Qunused-arguments", *arguments]
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode:
        cause = next(
            (line for line in done.stderr.splitlines() if "error:" in line.lower()), done.stderr
        )
        raise RedzoneError(
            f"cannot build the runtime: {cause.strip()}. It needs room in the cache, and libc's "
            "headers and gcc's libraries (on Debian, the package build-essential)."
        )
    return done.stdout

"""Chooses the clang: REDZONE_CLANG, else a recent one on PATH, else the one that we install."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from redzone.errors import RedzoneError
from redzone.modes import AARCH64, DEFAULT, MACHINES, Mode
from redzone.toolchain import install
from redzone.toolchain.machines import cross_flags, host

_NEWEST_NAMED = 30  # of the `clang-N` commands that are looked for
PROBING = "REDZONE_PROBING"

# conda-forge's clang would otherwise use a sysroot of its own, and miss the system's libraries.
_SYSTEM_FLAGS = ("--no-default-config", "--sysroot=/", "--gcc-toolchain=/usr")


class Toolchain(NamedTuple):
    clang: Path
    version: int
    prefix: Path
    library: Path  # its libLLVM
    machine: str  # that it builds for
    sysroot: str = ""  # if it is not the usual one

    def command(self, *, cxx: bool = False) -> list[str]:
        flags: tuple[str, ...] = ()
        if self.machine != host():
            flags = cross_flags(self.machine)
        elif (self.prefix / "conda-meta").is_dir():
            flags = (*_SYSTEM_FLAGS, f"--target={self.machine}-linux-gnu")
        flags += (f"--sysroot={self.sysroot}",) * bool(self.sysroot)
        return [str(self.clang), f"--driver-mode={'g++' if cxx else 'gcc'}", *flags]

    def for_link(self, link: list[str]) -> "Toolchain":
        """With the sysroot of a linker's command, wherever clang learnt of that."""
        named = [word for word in link if word.startswith("--sysroot=")]
        if not named or named[0] in self.command():
            return self
        root = os.path.abspath(named[0].removeprefix("--sysroot=") or "/")
        return self._replace(sysroot=root) if root != "/" else self

    def tool(self, name: str) -> str | None:
        """One of LLVM's programs, preferably this toolchain's own."""
        candidates = (str(self.prefix / "bin" / name), f"{name}-{self.version}", name)
        return next(filter(None, map(shutil.which, candidates)), None)


def require_supported_system() -> None:
    system = os.uname()
    has_glibc = "CS_GNU_LIBC_VERSION" in os.confstr_names and os.confstr("CS_GNU_LIBC_VERSION")
    if sys.platform != "linux" or system.machine not in MACHINES or not has_glibc:
        libc = "" if has_glibc or sys.platform != "linux" else " without glibc"
        raise RedzoneError(
            f"this is {system.sysname} on {system.machine}{libc}, and redzone needs Linux with "
            "glibc on x86-64 or AArch64. A container with such a system will do."
        )


def find_toolchain(mode: Mode = DEFAULT, machine: str = "") -> Toolchain:
    """Installs one if there is none that is recent enough for the mode."""
    toolchain = present_toolchain(mode) or _inspect(install.install_llvm() / "bin" / "clang")
    if (machine := machine or toolchain.machine) not in mode.machines:
        remedy = " Add --target=aarch64-linux-gnu." * (AARCH64 in mode.machines)
        raise RedzoneError(
            f"mode {mode.name} needs an {mode.machines[0]} processor, not {machine}.{remedy}"
        )
    return toolchain._replace(machine=machine)


def present_toolchain(mode: Mode = DEFAULT) -> Toolchain | None:
    require_supported_system()
    if os.environ.get(PROBING):
        raise RedzoneError("the clang to use must be a real one, not redzone itself.")
    if chosen := os.environ.get("REDZONE_CLANG", "").strip():
        try:
            if not (path := shutil.which(os.path.expanduser(chosen))):
                raise RedzoneError("there is no such program")
            return _inspect(Path(path), mode)
        except RedzoneError as error:
            raise RedzoneError(
                f"cannot use REDZONE_CLANG={chosen}: {error}. Name a clang {mode.oldest_clang} or "
                "newer that has its libLLVM, or unset the variable to have one installed."
            ) from None
    for clang in _candidates():
        try:
            toolchain = _inspect(clang, mode)
        except RedzoneError:
            continue
        if toolchain.tool("llvm-symbolizer"):  # without it, reports would have no lines
            return toolchain
    return None


def _candidates() -> Iterator[Path]:
    names = ["clang", *(f"clang-{n}" for n in range(_NEWEST_NAMED, DEFAULT.oldest_clang - 1, -1))]
    yield from map(Path, filter(None, map(shutil.which, names)))
    if (installed := install.llvm_folder() / "bin" / "clang").exists():
        yield installed


def _inspect(clang: Path, mode: Mode = DEFAULT) -> Toolchain:
    real = clang.resolve()
    # Asking takes as long as a small compile, so go by the usual layout where there is one.
    resources = list(real.parent.parent.glob("lib/clang/*/include"))
    if (
        real.name.startswith("clang")
        and real.parent.name == "bin"
        and len(resources) == 1
        and not resources[0].is_symlink()
    ):
        clang, resource_folder = real, resources[0].parent
    else:
        resource_folder = _ask_resource_folder(clang)
    major = resource_folder.name.partition(".")[0]
    if not major.isdigit() or len(resource_folder.parents) < 3:
        raise RedzoneError("it does not answer as clang does")
    if int(major) < mode.oldest_clang:
        raise RedzoneError(f"it is clang {major}, which is too old for mode {mode.name}")
    prefix = resource_folder.parents[2]
    # Debian's is among the system's libraries, and only its -dev package links to it from `lib`.
    for folder in (prefix / "lib", prefix / "lib64", prefix.parent / f"{host()}-linux-gnu"):
        for name in (f"libLLVM-{major}.so", f"libLLVM.so.{major}.1"):
            if (library := folder / name).exists():
                return Toolchain(clang, int(major), prefix, library, host())
    raise RedzoneError(f"there is no libLLVM in {prefix / 'lib'}")


def _ask_resource_folder(clang: Path) -> Path:
    try:
        answer = subprocess.run(
            [clang, "-print-resource-dir"],
            stdin=subprocess.DEVNULL, capture_output=True, check=False,
            env=os.environ | {PROBING: "1"},
        )  # fmt: skip
    except OSError as error:
        raise RedzoneError(f"it does not run ({error.strerror})") from None
    return Path(os.path.normpath(os.fsdecode(answer.stdout).strip()))

"""Carries out one LDC command line."""

import re
import subprocess
import tempfile
from pathlib import Path

from redzone.driver.arguments import Request
from redzone.driver.d.arguments import Command, sort_words
from redzone.driver.d.compile import BITCODE_FLAGS, add_checks, read_bitcode, write_object
from redzone.driver.d.support import Linking, link_flags
from redzone.driver.objects import modes_in
from redzone.driver.run import INCLUDE
from redzone.errors import RedzoneError
from redzone.modes import Mode
from redzone.toolchain.find import Toolchain, find_toolchain
from redzone.toolchain.ldc import Ldc, find_ldc
from redzone.toolchain.machines import host


def require_available(mode: Mode, machine: str = "") -> None:
    if mode.not_for_d:
        raise RedzoneError(f"mode {mode.name} is not available for D: {mode.not_for_d}.")
    if machine not in ("", host()):
        raise RedzoneError(f"D code for {machine} can be checked only on such a machine.")


def run_ldc(request: Request) -> int:
    """Returns the status that LDC would."""
    require_available(request.mode, request.machine)
    request.require_fitting_flags()
    if request.strict:
        raise RedzoneError("--strict is for C and C++. D checks the bounds of its arrays itself.")
    command, ldc = sort_words(request.clang_arguments), find_ldc()
    command.flags.append(f"-I={INCLUDE}")
    has_code = command.sources or "main" in command.switches
    if "o-" in command.switches or not (has_code or command.linked):
        return subprocess.run(
            [ldc.path, *request.clang_arguments, f"-I={INCLUDE}"], check=False
        ).returncode
    if not request.chosen_by:
        found = (mode for path in command.linked for mode in modes_in(path) if not mode.not_for_d)
        request = request._replace(mode=next(found, request.mode))
    oldest = max(request.mode.oldest_clang, ldc.llvm)  # which can read LDC's bitcode
    toolchain = find_toolchain(request.mode._replace(oldest_clang=oldest))
    with tempfile.TemporaryDirectory(prefix="redzone-") as scratch:
        build = _Build(request, command, ldc, toolchain, Path(scratch))
        if has_code and (status := build.compile()):
            return status
        return 0 if "c" in command.switches and "lib" not in command.switches else build.finish()


class _Build:
    def __init__(
        self, request: Request, command: Command, ldc: Ldc, toolchain: Toolchain, scratch: Path
    ) -> None:
        self._request, self._command = request, command
        self._ldc, self._toolchain, self._scratch = ldc, toolchain, scratch
        self._has_druntime = "betterC" not in command.switches
        self._objects: list[Path] = []

    def _run(self, *words: str | Path) -> int:
        flags = [*self._command.flags, *["-betterC"] * (not self._has_druntime)]
        return subprocess.run([self._ldc.path, *flags, *words], check=False).returncode

    def _linking(self) -> Linking:
        if not self._has_druntime:
            return Linking.WITHOUT_DRUNTIME
        if "shared" in self._command.switches:
            return Linking.LIBRARY
        choices = [flag for flag in self._command.flags if "link-defaultlib-shared" in flag]
        is_shared = choices and choices[-1].partition("=")[2].lower() not in ("false", "0")
        return Linking.SHARED_DRUNTIME if is_shared else Linking.STATIC_DRUNTIME

    def compile(self) -> int:
        command, switches = self._command, self._command.switches
        keeps_objects = "c" in switches and "lib" not in switches
        is_single = "singleobj" in switches or not (
            "lib" in switches or (keeps_objects and not command.output)
        )
        whole = f"-of={self._scratch / 'whole.bc'}"
        flags = ["-singleobj", whole] if is_single else ["-oq", f"-od={self._scratch}"]
        flags += ["-main"] * ("main" in switches)
        flags += [f"-makedeps={command.dependency_file}"] * bool(command.dependency_file)
        if status := self._run(*BITCODE_FLAGS, *flags, *command.sources):
            return status
        for bitcode in sorted(self._scratch.glob("*.bc")):
            module = read_bitcode(bitcode, self._request, self._toolchain)
            output = bitcode.with_suffix(".o")
            if keeps_objects:
                named = command.output and Path(command.output)
                output = named or command.object_for(module.source_name, bitcode.stem)
            add_checks(module, self._request, command.level, has_druntime=self._has_druntime)
            write_object(module, command.level, self._toolchain, bitcode, output)
            self._objects.append(output)
        if command.dependency_file:
            _rename_target(Path(command.dependency_file), command.output or str(self._objects[0]))
        return 0

    def finish(self) -> int:
        """Archive or link, and perhaps run."""
        command, switches = self._command, self._command.switches
        first = Path([*command.sources, *command.linked, "a"][0]).stem
        inputs = [*map(str, self._objects), *command.linked]
        if "lib" in switches:
            return self._run(
                "-lib", *inputs, f"-of={command.output or Path(command.folder, first + '.a')}"
            )
        flags = link_flags(self._request, self._ldc, self._toolchain, self._linking())
        if "shared" in switches:
            return self._run(
                "-shared", *inputs, *flags, f"-of={command.output or f'lib{first}.so'}"
            )
        if not any("link-defaultlib-shared" in flag for flag in command.flags):
            flags.append("-link-defaultlib-shared=false")  # the program must outlast the cache
        if command.run_arguments is None:
            return self._run(*inputs, *flags, f"-of={command.output or first}")
        program = self._scratch / first
        status = self._run(*inputs, *flags, f"-of={program}")
        status = status or subprocess.run([program, *command.run_arguments], check=False).returncode
        return status if status >= 0 else 128 - status


def _rename_target(dependency_file: Path, target: str) -> None:
    rest = dependency_file.read_bytes().partition(b": ")[2]
    escaped = re.sub(r"([ #])", r"\\\1", target).replace("$", "$$")
    dependency_file.write_bytes(escaped.encode(errors="surrogateescape") + b": " + rest)

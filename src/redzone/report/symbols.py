"""Names addresses with llvm-symbolizer, and demangles names."""

import json
import mmap
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from redzone import system_headers
from redzone.report import tools
from redzone.report.finding import Frame, Region, Stack

_ELF_MAGIC = b"\x7fELF"
_STATIC_LOCAL = re.compile(r"^\w+\.([^\W\d]\w*)(\.\d+)?$")  # as in main.count.1
_VARIABLE = re.compile(r"(?P<name>.+)\n(?P<start>\d+) (?P<size>\d+)(\n(?P<file>.*):(?P<line>\d+))?")
_D_SYMBOL = re.compile(r"_D(\d|main|Thn)[\w.]*")
_GNU_DEMANGLER = "/usr/bin/c++filt"  # it comes with the linker
_NOTES_END = 16384  # linkers put the build id straight after the program headers


class Symbolizer:
    """Without a program, frames keep only their module and offset."""

    def __init__(self, find_program: Callable[[], str | None], search: Sequence[Path] = ()) -> None:
        """`search` has files and folders where a module is looked for by its build id."""
        self._find_program = find_program
        self._search = search
        self._frames: dict[Frame, Stack] = {}
        self._folders: dict[tuple[str, str], tuple[str, ...]] = {}
        self._paths: dict[object, str | None] = {}
        self.missing_modules: list[str] = []

    @cached_property
    def _program(self) -> str | None:
        """Found late, since logs that have their names need no toolchain."""
        return self._find_program()

    @cached_property
    def _demangler(self) -> str:
        own = Path(self._program or "/").resolve().parent / "llvm-cxxfilt"
        return shutil.which(own) or _GNU_DEMANGLER

    def _ask(self, path: str, options: tuple[str, ...], asked: list[str], end: bytes) -> list[str]:
        command = (self._program or "", *options, "--no-debuginfod", f"--obj={path}")
        return tools.ask(command, asked, ending=end, version=_version_of(path))

    def learn(self, frames: Iterable[Frame]) -> None:
        """Look up many frames at once, which reads each module's debug information only once."""
        by_module: dict[tuple[str, str], list[Frame]] = {}
        for frame in frames:
            # The vDSO has no file.
            if "/" in frame.module and frame not in self._frames and self._program:
                by_module.setdefault((frame.module, frame.build_id), []).append(frame)
        for (module, build_id), raw_frames in sorted(by_module.items()):
            if not (path := self._find(module, build_id)):
                self.missing_modules.append(module)
                continue
            self._frames |= self._with_d_names(path, self._look_up(path, raw_frames))

    def _look_up(self, path: str, frames: list[Frame], *options: str) -> dict[Frame, Stack]:
        offsets = [hex(frame.offset) for frame in frames]
        answers = self._ask(path, (*options, "--output-style=JSON"), offsets, b"\n")
        folders = self._system_folders(frames[0].module, frames[0].build_id)
        return {
            raw: tuple(_named(raw, s, folders) for s in json.loads(answer).get("Symbol", []))
            for raw, answer in zip(frames, answers, strict=False)
        }

    def _with_d_names(self, path: str, stacks: dict[Frame, Stack]) -> dict[Frame, Stack]:
        """The few that cannot be demangled get the short name from the debug information."""
        names = _demangle_d({frame.function for stack in stacks.values() for frame in stack})
        if not names:
            return stacks
        short = self._look_up(path, [*stacks], "--functions=short")
        return {
            raw: tuple(
                frame._replace(
                    function=_best_name(names.get(frame.function, frame.function), other)
                )
                for frame, other in zip(stack, short.get(raw, stack), strict=True)
            )
            for raw, stack in stacks.items()
        }

    def expand(self, raw: Frame) -> Stack:
        """The frame, after those of the functions that were inlined into it."""
        return self._frames.get(raw) or (raw,)

    def classified(self, named: Frame) -> Frame:
        """A frame that came with its names, marked if it lies in one of its module's headers."""
        folders = self._system_folders(named.module, named.build_id) if named.file else ()
        is_inside = system_headers.is_header_in(folders, named.file)
        return named._replace(in_system_header=True) if is_inside else named

    def _system_folders(self, module: str, build_id: str) -> tuple[str, ...]:
        if (module, build_id) not in self._folders:
            path = self._find(module, build_id)
            self._folders[module, build_id] = system_headers.folders_in(path) if path else ()
        return self._folders[module, build_id]

    def variable_at(self, place: Frame, address: int) -> Region | None:
        """The global at an offset in a module, which was at `address` in the process."""
        if not (path := self._program and self._find(place.module, place.build_id)):
            return None
        # Its JSON leaves out where the variable is declared.
        answers = self._ask(path, (), [f"DATA {place.offset}"], b"\n\n")
        if not (found := _VARIABLE.match("".join(answers))):
            return None
        start, size, line = int(found["start"]), int(found["size"]), int(found["line"] or 0)
        if not start <= place.offset < start + size:
            return None
        declared = Frame(file=os.path.normpath(found["file"]), line=line) if line else None
        name = _STATIC_LOCAL.sub(r"\1", found["name"])
        return Region("global", address - place.offset + start, size, name, declared)

    def demangle(self, names: set[str]) -> dict[str, str]:
        """Only those that are mangled."""
        mangled = [name for name in names if name.startswith("_Z") and name.isprintable()]
        if not mangled or not self._program:
            return _demangle_d(names)
        answers = tools.ask((self._demangler,), mangled)
        return dict(zip(mangled, answers, strict=False)) | _demangle_d(names)

    def _find(self, module: str, build_id: str) -> str | None:
        key = module, build_id, _version_of(module)
        if key not in self._paths:
            self._paths[key] = self._best_copy(module, build_id)
        return self._paths[key]

    def _best_copy(self, module: str, build_id: str) -> str | None:
        """Another build would give names and lines that look right and are wrong."""
        copies = [path for path, start in self._searched.items() if build_id and build_id in start]
        if os.path.isfile(module) and _contains(module, bytes.fromhex(build_id)):
            copies.append(module)
        if len(copies) > 1:  # one may be stripped
            return max(copies, key=lambda path: _contains(path, b".debug_line\0"))
        return next(iter(copies), None)

    @cached_property
    def _searched(self) -> dict[str, str]:
        paths = map(str, files_in(self._search))
        return {path: start for path in paths if (start := _start_of(path))}


def demangled_by_gnu(name: str) -> str:
    """For what LLVM's demangler has left, such as some generic lambdas."""
    return next(iter(tools.ask((_GNU_DEMANGLER,), [name] * name.isprintable())), name)


def _demangle_d(names: set[str]) -> dict[str, str]:
    """LLVM's demangler knows few of D's names."""
    mangled = [name for name in names if _D_SYMBOL.fullmatch(name)]
    answers = tools.ask((_GNU_DEMANGLER, "--format=dlang"), mangled)
    return dict(zip(mangled, answers, strict=False))


def _best_name(demangled: str, short: Frame) -> str:
    return short.function or demangled if _D_SYMBOL.fullmatch(demangled) else demangled


def files_in(places: Sequence[Path]) -> Iterator[Path]:
    """A folder stands for all the files below it."""
    for place in places:
        yield from filter(Path.is_file, sorted(place.rglob("*"))) if place.is_dir() else [place]


def _start_of(path: str) -> str:
    """In hex. Empty unless it is an ELF file."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, "rb") as file:
        start = file.read(_NOTES_END)
    return start.hex() if start.startswith(_ELF_MAGIC) else ""


def _contains(path: str, part: bytes) -> bool:
    if not _start_of(path):
        return False
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as contents:
        return contents.find(part) >= 0


def _named(raw: Frame, symbol: dict[str, str | int], system_folders: tuple[str, ...]) -> Frame:
    file = str(symbol["FileName"])
    # Without debug information, the symbol table may still offer a bare file name.
    has_source = bool(symbol["Line"]) or os.path.isabs(file)
    return raw._replace(
        function=str(symbol["FunctionName"]),
        file=os.path.normpath(file) if has_source else "",
        line=int(symbol["Line"]),
        column=int(symbol["Column"]),
        in_system_header=system_headers.is_header_in(system_folders, os.path.normpath(file)),
    )


def _version_of(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns

"""Reads what a shared library defines, and finds the shared libraries of a link."""

import mmap
import os
import re
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

_SHARED_LIBRARY = re.compile(rb"\x7fELF\x02\x01.{10}\x03\x00", re.DOTALL)
_SECTION = struct.Struct("<4xI16xQQI20x")
_SYMBOL = struct.Struct("<I2xHQ8x")
_DYNSYM, _VERDEF, _VERSYM = 11, 0x6FFFFFFD, 0x6FFFFFFF
_HIDDEN_VERSION = 0x8000
_NAMED_IN_SCRIPT = re.compile(r"""[^\s(),"']+""")
_LONGEST_SCRIPT = 1 << 20


class Export(NamedTuple):
    name: str
    address: int
    version: str
    is_default: bool  # a new link would bind to it


def exports_of(library: Path) -> list[Export]:
    return [symbol for symbol, is_defined in _symbols_of(library) if is_defined]


def imports_of(library: Path) -> set[str]:
    return {symbol.name for symbol, is_defined in _symbols_of(library) if not is_defined}


def _symbols_of(library: Path) -> list[tuple[Export, bool]]:
    """Each with whether it is defined. None, of a file that is not a whole shared library."""
    try:
        with library.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as image:
            return list(_symbols_in(image)) if _SHARED_LIBRARY.match(image[:18]) else []
    except (OSError, ValueError, LookupError, struct.error):
        return []


def _symbols_in(image: mmap.mmap) -> Iterator[tuple[Export, bool]]:
    start, count = struct.unpack_from("<40xQ12xH", image)
    sections = list(_SECTION.iter_unpack(image[start : start + count * _SECTION.size]))
    wanted = (section for section in sections if section[0] in (_DYNSYM, _VERDEF, _VERSYM))
    contents = {kind: image[at : at + size] for kind, at, size, _ in wanted}
    (strings_at,) = (sections[link][1] for kind, _, _, link in sections if kind == _DYNSYM)

    def string(offset: int) -> str:
        return os.fsdecode(image[strings_at + offset : image.find(b"\0", strings_at + offset)])

    versions = {number: string(name) for number, name in _versions_in(contents.get(_VERDEF, b""))}
    numbers = memoryview(contents.get(_VERSYM, b"")).cast("H")
    for index, (name, section, address) in enumerate(_SYMBOL.iter_unpack(contents[_DYNSYM])):
        number = numbers[index] if numbers else 0
        version = versions.get(number & ~_HIDDEN_VERSION, "")
        yield Export(string(name), address, version, number < _HIDDEN_VERSION), bool(section)


def _versions_in(definitions: bytes) -> Iterator[tuple[int, int]]:
    """The number of each, and where its name is."""
    at, step = 0, len(definitions)
    while step:
        number, name_at, step = struct.unpack_from("<4xH6xII", definitions, at)
        yield number, struct.unpack_from("<I", definitions, at + name_at)[0]
        at += step


def shared_libraries(words: Sequence[str], ignored: re.Pattern[str]) -> list[Path]:
    """Those that a linker's arguments name, directly or through a script, but for some names."""
    joined = [
        before + word if before in ("-l", "-L") else word
        for before, word in zip(["", *words], words, strict=False)
        if before not in ("-o", "-plugin", "-dynamic-linker")
    ]
    folders = [word[2:] for word in joined if word.startswith("-L")]
    seen: dict[Path, bool] = {}
    for word in joined:  # which grows
        path = _file_for(word, folders)
        if path and path not in seen and not ignored.match(path.name):
            with path.open("rb") as file:
                seen[path] = file.read(4) == b"\x7fELF"
                if not seen[path]:
                    file.seek(0)
                    joined += _NAMED_IN_SCRIPT.findall(os.fsdecode(file.read(_LONGEST_SCRIPT)))
    return [path for path, is_library in seen.items() if is_library]


def _file_for(word: str, folders: list[str]) -> Path | None:
    if word.startswith("@"):
        candidates = [word[1:]]
    elif word.startswith("-l"):
        name = word[3:] if word.startswith("-l:") else f"lib{word[2:]}.so"
        candidates = [os.path.join(folder, name) for folder in folders]
    elif word.startswith("-") or word.endswith((".o", ".a")):
        return None
    else:
        candidates = [os.path.join(folder, word) for folder in ("", *folders)]
    found = (each for each in candidates if os.path.isfile(each) and os.access(each, os.R_OK))
    return next(map(Path, found), None)

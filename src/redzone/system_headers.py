"""Carries the folders of -isystem from a compile to its reports, as debug information does not.

Each object lists them in a section that is not loaded, and the linker merges equal entries.
runtime/findings/symbols.c reads it too.
"""

import os
import struct

SECTION = ".redzone.isystem"

_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".d")
_FILE_HEADER = struct.Struct("<40xQ12xHH")  # where the sections are listed, how many, their names
_SECTION_HEADER = struct.Struct("<I20xQQ24x")  # its name, where it lies, and its size


def listing_for(job: list[str]) -> str:
    """The assembly that lists those of one of clang's compile jobs. It may be empty."""
    folders = _folders_after(job, "-isystem")
    entries = "".join(f".byte {','.join(map(str, os.fsencode(f)))},0\n" for f in folders)
    return entries and f'.pushsection {SECTION},"MS",%progbits,1\n{entries}.popsection\n'


def all_folders_of(job: list[str]) -> tuple[str, ...]:
    """With the compiler's own."""
    return _folders_after(job, "-isystem", "-internal-isystem", "-internal-externc-isystem")


def _folders_after(job: list[str], *flags: str) -> tuple[str, ...]:
    def values_of(flag: str) -> list[str]:
        return [word.removeprefix(flag) for word in job if word.startswith(flag)]

    def as_in_debug_information(folder: str) -> str:
        for old, _, new in (m.partition("=") for m in reversed(values_of("-fdebug-prefix-map="))):
            if folder.startswith(old):
                return new + folder.removeprefix(old)
        return folder

    if not values_of("-debug-info-kind="):
        return ()
    here = "".join(values_of("-fdebug-compilation-dir=")[-1:])
    source = os.path.abspath(job[-1])
    return tuple(
        os.path.normpath(as_in_debug_information(os.path.join(here, job[n + 1]))) + "/"
        for n, word in enumerate(job)
        # A folder that holds the source is the program's own, whatever the build calls it.
        if word in flags and not source.startswith(os.path.abspath(job[n + 1]) + "/")
    )


def folders_in(module: str) -> tuple[str, ...]:
    try:
        with open(module, "rb") as file:
            start, count, names_index = _FILE_HEADER.unpack(file.read(_FILE_HEADER.size))
            table = os.pread(file.fileno(), count * _SECTION_HEADER.size, start)
            sections = [*_SECTION_HEADER.iter_unpack(table)]
            _, offset, size = sections[names_index]
            names = os.pread(file.fileno(), size, offset)
            for name, offset, size in sections:
                if names.startswith(f"{SECTION}\0".encode(), name):
                    listing = os.fsdecode(os.pread(file.fileno(), size, offset))
                    return tuple(filter(None, listing.split("\0")))
    except (OSError, IndexError, OverflowError, MemoryError, struct.error):
        pass  # a damaged module only loses the distinction
    return ()


def is_header_in(folders: tuple[str, ...], file: str) -> bool:
    return file.startswith(folders) and not file.endswith(_SOURCE_SUFFIXES)

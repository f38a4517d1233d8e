"""The sentences for a use of an uninitialised value."""

import re
from collections.abc import Iterable
from pathlib import Path

from redzone.report.finding import UNINITIALIZED, Finding, Region
from redzone.toolchain.exports import imports_of

_KNOWN_TO_MSAN = re.compile(r"linux-vdso|ld-linux|lib(c|m|dl|rt|pthread|resolv|util|gcc_s)\.so")

_DEPENDENTS = {
    "branch": "A branch",
    "address": "An address",
    "size": "A size",
    "target": "The target of a call",
    "status": "The program's exit status",
}
_ADVICE_FOR_MSAN = (
    "Set the value on every path. -fsanitize-memory-track-origins shows where it came from."
)
_UNCHECKED_LIBRARY = (
    " This program links {}, and MSan takes what an unchecked library writes for uninitialised. "
    "Mode uninit does not."
)


def what_happened(finding: Finding) -> str:
    if finding.use == "argument":
        return f"An argument of {finding.via} is uninitialised"
    if finding.use != "bytes":
        return f"{_DEPENDENTS.get(finding.use, 'Something')} depends on an uninitialised value"
    first = (finding.first_invalid or 0) - (finding.address or 0)
    return (
        f"{finding.via} reads {finding.size} byte(s) at {finding.address or 0:#x}, "
        f"and that at offset {first} is uninitialised"
    )


def where_from(finding: Finding, region: Region) -> str:
    size = f"{region.size}-byte " * bool(region.size)
    what = f"a {size}{'heap block' if region.kind == 'heap' else 'variable'}"
    if finding.offset is None:
        return f"The value comes from a part of {what} that nothing had written"
    return f"The value comes from offset {finding.offset} of {what}"


def without_msan(libraries: Iterable[str]) -> tuple[str, ...]:
    """The names of those whose writes MSan cannot see."""
    paths = (path for path in map(Path, libraries) if not _KNOWN_TO_MSAN.match(path.name))
    return tuple(path.name for path in paths if "__msan_init" not in imports_of(path))


def advice_for(finding: Finding) -> str:
    """Empty where the usual advice will do."""
    if finding.kind == UNINITIALIZED and not finding.use:
        libraries = ", ".join(finding.unchecked_libraries)
        return _ADVICE_FOR_MSAN + _UNCHECKED_LIBRARY.format(libraries) * bool(libraries)
    if finding.use == "bytes":
        return (
            "Pass only the part that was filled, and end a string with its terminator. Clear a "
            "struct with memset first, which also sets its padding."
        )
    return ""

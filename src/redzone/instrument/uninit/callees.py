"""What a call does with its arguments, as far as unset values go."""

import re
from enum import Enum, auto
from typing import NamedTuple

from redzone import libc
from redzone.analysis.effects import is_final
from redzone.llvm import Function, Value
from redzone.llvm.library import demangle


class Role(Enum):
    PASSES = auto()  # they are handed on with their masks, and the result comes back with its own
    USES = auto()
    COMPUTES = auto()  # the result is unset if any of them is
    IGNORES = auto()


class Exposure(Enum):
    """Whether unchecked code may write through the pointers that it is given."""

    NEVER = auto()
    UNLESS_CHECKED = auto()
    ALWAYS = auto()


class Callee(NamedTuple):
    role: Role
    exposure: Exposure = Exposure.NEVER
    name: str = ""  # for reports
    row: libc.Row | None = None
    prints_bytes: bool = False  # those that its second and third arguments give


_RUNTIMES = ("llvm.", "redzone.", "__sanitizer_", "__ubsan_", "__msan_", "__asan_", "__lsan_")
_NAMES_MEMORY = re.compile(r"\*|~\{memory}")  # among the constraints of inline assembly
_OSTREAM = r"_ZN(So|St(3__1)?13basic_ostreamI[cw]\w+?E)"
_PRINTS_VALUE = re.compile(
    rf"{_OSTREAM}(lsE[bdefijlmstxy]|9_M_insertI[bdelmxy]E\w+|3putE[cw])"
    r"|_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_[ach]"
)
_PRINTS_BYTES = re.compile(r"_ZSt16__ostream_insertIc\w+|_ZNSo5writeEPKcl")
_PURE = re.compile(
    r"(a?(sin|cos|tan)h?|atan2|exp(2|m1)?|log(2|10|1p)?|pow|sqrt|cbrt|hypot|fmod|remainder|ldexp"
    r"|floor|ceil|trunc|l{0,2}(round|rint)|nearbyint|fabs|fmin|fmax|erfc?|tgamma)[fl]?|l{0,2}abs"
    r"|tow?(upper|lower)|isw?(alnum|alpha|blank|cntrl|x?digit|graph|lower|print|punct|space|upper)"
    r"|(hton|ntoh)[sl]"
)
# libc only keeps these, or hands them back.
_OPAQUE = {"argument", "cookie", "value", "key"}


def describe_callee(callee: Value, name: str) -> Callee:
    """`name` is empty unless it is a function."""
    if not name and callee.is_assembly:
        # An empty one is only a barrier to the optimiser.
        writes = callee.assembly_code and _NAMES_MEMORY.search(callee.assembly_constraints)
        return Callee(Role.IGNORES, Exposure.ALWAYS if writes else Exposure.NEVER)
    if name.startswith(_RUNTIMES) or name == "malloc_usable_size":
        return Callee(Role.IGNORES)
    if name and not Function(callee).is_declaration:
        is_checked = is_final(Function(callee))
        return Callee(Role.PASSES, Exposure.NEVER if is_checked else Exposure.UNLESS_CHECKED)
    return _in_library(name) or Callee(Role.PASSES, Exposure.UNLESS_CHECKED)


def _in_library(name: str) -> Callee | None:
    if _PURE.fullmatch(name):
        return Callee(Role.COMPUTES)
    if (prints_bytes := bool(_PRINTS_BYTES.fullmatch(name))) or _PRINTS_VALUE.fullmatch(name):
        member = "write" if "5write" in name else "put" if "3put" in name else "operator<<"
        return Callee(Role.USES, name=f"std::ostream::{member}", prints_bytes=prints_bytes)
    row = libc.row_for(name)
    if not row.signature and not row.words.strip():
        return None
    effects = {effect.name for effect in row.before}
    is_described = row.may_report and "REQUESTS" not in effects and not row.has("AT_CALLER")
    exposure = Exposure.NEVER if is_described else Exposure.ALWAYS
    return Callee(Role.USES, exposure, demangle(name).partition("(")[0], row)


def used_arguments(callee: Callee, call: Value) -> list[tuple[Value, Value | None]]:
    """Of one that USES them. With a pointer comes the count, if any, whose being 0 excuses it."""
    arguments, row = call.arguments(), callee.row
    if not row or row.list_form:
        return [(argument, None) for argument in arguments]
    arguments = arguments[: call.fixed_argument_count]  # only some requests need the rest
    if not row.signature:
        keeps_pointers = not row.has("ALLOCATOR")
        return [(a, None) for a in arguments if not (keeps_pointers and a.type.is_pointer)]
    named = dict(zip(row.parameter_names, arguments, strict=False))
    count = named["n"] if "n" in named and named["n"].type.is_integer else None
    return [
        (argument, count if argument.type.is_pointer else None)
        for name, argument in named.items()
        if name not in _OPAQUE
    ]

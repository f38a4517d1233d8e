"""Writes the interceptors of a mode from the libc table.

    int puts(const char *s): BLOCKS READS_STRING(s)   ->   RZ_INTERCEPT(int, puts, const char *s) {
                                                             RZ_LIBC_ENTER(puts);
                                                             READS_STRING(s);
                                                             int result = RZ_REAL(puts)(s);
                                                             return result;
                                                           }

An effect is left out if the mode hears none of the events that its header announces, and a function
if that leaves it no effect, or if the mode's sources define it by hand.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from redzone import libc
from redzone.libc import Effect, Parameter, Row, Signature

_EFFECTS = libc.TABLE.parent / "effects"
_MACRO = re.compile(r"^#define (\w+)", re.MULTILINE)
_EVENT = re.compile(r"\brz_on_\w+")
_INCLUDED = re.compile(r'#include "libc/effects/(.*)"')
_CALLED = re.compile(r"\b[a-z]\w+(?=\()")
# A function with one of these effects must be seen even when a library wraps it.
_VITAL = ("control.h", "holding.h", "joins.h", "locks.h", "order.h", "sleeping.h")
_RESERVED_NAME = re.compile(r"_|(pthread|thrd|mtx|cnd|sem)_|.*(longjmp|context)$")
_BY_HAND = re.compile(r"\bRZ_(?:INTERCEPT|REPLACE)\([^,]+, (\w+),")
# Most functions cost far more than their checks, and to optimise those would slow the first link.
_UNOPTIMISED = "__attribute__((optnone))"
# It passes on whatever a function takes in registers.
_ANY_SIGNATURE = Signature("long", tuple(Parameter("long", name) for name in "abcdef"))


def interceptors(is_heard: Callable[[str], bool], sources: str) -> Iterator[str]:
    by_hand = set(_BY_HAND.findall(sources))
    is_wanted = {
        effect: not (events := _events_of(header)) or any(map(is_heard, events))
        for header in _EFFECTS.glob("*.h")
        for effect in _MACRO.findall(header.read_text())
    }
    called = set(_CALLED.findall(sources))
    for row in libc.rows().values():
        before, after = ([e for e in side if is_wanted[e.name]] for side in (row.before, row.after))
        names = [effect.name for effect in (*before, *after)]
        yields = _yields_name(row)
        replace = "RZ_REPLACE_IN_LIBC" if yields else "RZ_REPLACE"
        if row.has("AT_CALLER") and names != ["BLOCKS"]:
            yield from _checks_at_caller(row, before, after)
        elif names == ["BLOCKS"] and row.name not in by_hand:
            yield _for_versions(row, f"RZ_FORWARD_BLOCKING({replace}, {row.name})")
        elif names and row.name not in by_hand:
            is_ours_too = yields and row.name in called and not is_vital(row)
            yield _for_versions(row, _interceptor(row, replace, before, after, is_ours_too))


def is_vital(row: Row) -> bool:
    """Whether to miss a call could cause a false alarm."""
    return any(effect.name in _vital_effects() for effect in (*row.before, *row.after))


@cache
def _vital_effects() -> set[str]:
    return {effect for name in _VITAL for effect in _MACRO.findall((_EFFECTS / name).read_text())}


def _yields_name(row: Row) -> bool:
    """Whether a library's own definition takes the place of ours."""
    is_reserved = is_vital(row) and _RESERVED_NAME.match(row.name)
    return not (is_reserved or row.has("NOFREE") or row.has("ALLOCATOR"))


def _checks_at_caller(row: Row, before: list[Effect], after: list[Effect]) -> Iterator[str]:
    if not row.signature or row.plain_name != row.name:  # a fortified form shares the plain one's
        return
    parameters = [parameter for _, parameter in row.passed_by_caller]
    result, callee = Parameter(row.signature.result, "result"), Parameter("uintptr_t", "callee")
    for side, effects, given in (
        ("before", before, [*parameters, callee]),
        ("after", after, [*parameters, result, callee]),
    ):
        if effects:
            head = f"RZ_EXPORT void __redzone_{side}_{row.name}({_declared(given)})"
            start = f"RZ_LIBC_ENTER({row.name})", "RZ_LEAVE_OWN_FUNCTION(callee)"
            yield _function(head, [*start, *map(_statement, effects)])


def _declared(parameters: Sequence[Parameter]) -> str:
    return ", ".join(f"{type_} {name}" for type_, name in parameters) or "void"


def _events_of(header: Path) -> set[str]:
    text = header.read_text()
    included = (_events_of(_EFFECTS / name) for name in _INCLUDED.findall(text))
    return set(_EVENT.findall(text)).union(*included)


def _for_versions(row: Row, code: str) -> str:
    """A function that libc lacks must not link, as there would be nothing behind it."""
    since = ", ".join(row.trait("SINCE"))
    return f"#if __GLIBC_PREREQ({since})\n{code}\n#endif" if since else code


def _interceptor(
    row: Row, replace: str, before: list[Effect], after: list[Effect], is_ours_too: bool
) -> str:
    result, parameters = row.signature or _ANY_SIGNATURE
    declared = _declared(parameters)
    arguments = ", ".join(parameter.name for parameter in parameters)
    body = [f"RZ_LIBC_ENTER({row.plain_name})"]
    if is_ours_too and not row.list_form:
        body.append(f"if (RZ_IS_OWN_CALL)\n    return RZ_REAL({row.name})({arguments})")
    body += _checked_call(row, result, arguments, before, after)
    head = f"{replace}({result}, {row.name}, {declared}{', ...' * bool(row.list_form)})"
    hides = "" if row.list_form else f"RZ_HIDES({row.name})\n"
    if not (row.has("NOFREE") or row.has("QUICK") or row.has("ALLOCATOR") or is_vital(row)):
        head = f"{_UNOPTIMISED} {head}"
    if not row.has("QUICK") or row.plain_name != row.name:
        return hides + _function(head, body)
    quick = [
        f"if (RZ_LIKELY(rz_ready && ({row.trait('QUICK')[0]})))\n"
        f"    return RZ_REAL({row.name})({arguments})",
        f"__attribute__((musttail)) return checked_{row.name}({arguments})",
    ]
    checked = f"static RZ_NOINLINE {result} checked_{row.name}({declared})"
    return f"{hides}{checked};\n{_function(head, quick)}\n{_function(checked, body)}"


def _checked_call(
    row: Row, result: str, arguments: str, before: list[Effect], after: list[Effect]
) -> Iterator[str]:
    real = f"RZ_REAL({row.list_form or row.name})"
    if row.list_form:
        yield from ("va_list list", f"va_start(list, {arguments.rpartition(' ')[2]})")
        arguments += ", list"
    yield from map(_statement, before)
    if arguments.endswith(", list") and result != "void":
        call = f"RZ_WITH_COPY_OF_LIST(RZ_ALLOCATING({real}({arguments.removesuffix('list')}copy)))"
    else:
        call = (
            f"RZ_ALLOCATING({real}({arguments}))"
            if row.has("ALLOCATES")
            else f"{real}({arguments})"
        )
    yield call if result == "void" else f"{result} result = {call}"
    yield from map(_statement, after)
    yield from ["va_end(list)"] * bool(row.list_form)
    yield from ["return result"] * (result != "void")


def _statement(effect: Effect) -> str:
    call = effect.name + f"({', '.join(effect.arguments)})" * bool(effect.arguments)
    return f"if ({effect.condition}) {{ {call}; }}" if effect.condition else call


def _function(head: str, statements: list[str]) -> str:
    return f"{head} {{\n" + "".join(f"  {statement};\n" for statement in statements) + "}"

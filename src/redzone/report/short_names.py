"""Makes the names of C++ functions short enough to read.

Each loses what is only noise, such as default template arguments. One that is still long loses
its details, the least telling first, until it fits. Fingerprints keep the whole name.
"""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from redzone.report.symbols import demangled_by_gnu

_LONGEST = 90
_DEFAULTS = r", std::(allocator|char_traits|less|hash|equal_to|default_delete)<"
_NOISE = re.compile(r"\b__(cxx11|1)::|\[abi:\w+]|\(anonymous namespace\)::|(?<=>) (?=>)")
_TYPEDEFS = re.compile(r"\bstd::basic_(string|string_view|[io]?(?:f|string)?stream)<char>")
_OUTER_LAMBDA_CALL = re.compile(r"::operator\(\)\([^()]*\)( const)?(?=::)")
# Operators and qualifiers are whole tokens, so that a lone bracket or space is what it seems.
_OPERATOR = r"\boperator(?:\(\)|(?:<=>|<<=?|>>=?|->\*?|[<>]=?)(?=[(< ]) ?| [^(]*)"
_TOKEN = re.compile(rf"{_OPERATOR}|->| [<>=]+ | (?:const|volatile)\b| &|.")


@lru_cache(4096)
def short_name(function: str) -> str:
    name = demangled_by_gnu(function) if function.startswith("_Z") else function
    if "<" not in name and len(name) <= _LONGEST:
        return name
    name = _without_defaults(_NOISE.sub("", name))
    for shorten in (
        _without_return_type,
        partial(_elided, brackets="<>", from_depth=2),
        partial(_OUTER_LAMBDA_CALL.sub, ""),
        partial(_elided, brackets="<>", from_depth=1),
        partial(_elided, brackets="()", from_depth=1),
    ):
        if len(name) > _LONGEST:
            name = shorten(name)
    return name


def _nested(name: str, brackets: str) -> Iterator[tuple[str, int]]:
    """Each token, and how many of these pairs of brackets are around it."""
    depth = 0
    for token in _TOKEN.findall(name):
        depth -= token in [*brackets[1::2]]
        yield token, depth
        depth += token in [*brackets[::2]]


def _without_defaults(name: str) -> str:
    while (match := re.search(_DEFAULTS, name)) and (end := _closing(name, match.end())):
        name = name[: match.start()] + name[end:]
    return _TYPEDEFS.sub(r"std::\1", name)


def _closing(name: str, start: int) -> int:
    """Just past the bracket that closes the one before `start`, or 0."""
    for token, depth in _nested(name[start:], "<>"):
        start += len(token)
        if depth < 0:
            return start
    return 0


def _without_return_type(name: str) -> str:
    kept: list[str] = []
    for token, depth in _nested(name, "<>(){}"):
        kept.append(token)
        if token == " " and not depth:
            kept.clear()
    return "".join(kept) if kept and kept[0] != "(" else name


def _elided(name: str, brackets: str, from_depth: int) -> str:
    kept: list[str] = []
    for token, depth in _nested(name, brackets):
        if depth < from_depth:
            kept.append(token)
        elif kept[-1] != "...":
            kept.append("...")
    return "".join(kept)

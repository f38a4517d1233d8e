"""Reads the table of libc's functions, for the passes and for the runtime's interceptors.

runtime/libc/table/README.md describes a row.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).parent / "runtime" / "libc" / "table"

# These say what a function is, and have no code of their own.
_TRAITS = {
    "ALLOCATES", "ALLOCATOR", "AT_CALLER", "COMMON_WORD", "ENDS_PROGRAM", "FORTIFIED", "NOFREE",
    "QUICK", "ROOM", "SINCE",
}  # fmt: skip
# These say nothing of the program's memory.
_BESIDE_MEMORY = {
    "AS_UNSAFE", "BLOCKS", "CLOSES", "CLOSES_RANGE", "CLOSES_STREAM", "KEEPS_STATE", "OPENED",
    "OPENED_STREAM", "REPLACED", "RETURNS_STATIC", "SENDS_SIGNAL", "SLEEPS", "USES_DESCRIPTOR",
}  # fmt: skip
_ON = {"ON_SUCCESS": "RZ_HAS_SUCCEEDED(result)", "ON_ZERO": "result == 0"}
_PROTOTYPE = re.compile(r"(.*[ *])(\S+?)\((.*)\)")
_MARK = re.compile(r"[{,}]")
_AS_CHOICES = str.maketrans("<|>", "{,}")
_WIDTHS = re.compile(r"<(\w*)\|(\w*)>")
_DESCRIPTOR = re.compile(r"\bFd (\w+)")
_FLOATING = re.compile(r"float|(long )?double")
_WORD = re.compile(r"->|\w+")


class Effect(NamedTuple):
    name: str
    arguments: tuple[str, ...] = ()
    condition: str = ""


class Parameter(NamedTuple):
    type: str
    name: str


class Signature(NamedTuple):
    result: str
    parameters: tuple[Parameter, ...]


class Row(NamedTuple):
    name: str
    signature: Signature | None
    words: str  # its traits and effects, which most readers never need
    list_form: str = ""  # of one that takes `...`: the function that takes a va_list instead

    def has(self, trait: str) -> bool:
        return trait in _parse_words(self.words).traits

    def trait(self, name: str) -> tuple[str, ...]:
        """Its arguments."""
        return _parse_words(self.words).traits.get(name, ())

    @property
    def before(self) -> tuple[Effect, ...]:
        return _parse_words(self.words).before

    @property
    def after(self) -> tuple[Effect, ...]:
        return _parse_words(self.words).after

    @property
    def plain_name(self) -> str:
        """That of the function whose fortified form this is, or else its own."""
        is_fortified = self.has("FORTIFIED") and self.name.endswith("_chk")
        return self.name.removeprefix("__").removesuffix("_chk") if is_fortified else self.name

    @property
    def may_report(self) -> bool:
        """Whether a call can lead to a finding about memory."""
        return self.has("ALLOCATOR") or concern_memory((*self.before, *self.after))

    @property
    def passed_by_caller(self) -> list[tuple[int, Parameter]]:
        """Of an AT_CALLER row: the parameters that its checks are given, each with its position."""
        parameters = enumerate(self.signature.parameters if self.signature else ())
        return [(at, each) for at, each in parameters if not _FLOATING.fullmatch(each.type)]

    @property
    def parameter_names(self) -> list[str]:
        return [each.name for each in self.signature.parameters] if self.signature else []


class _Words(NamedTuple):
    traits: dict[str, tuple[str, ...]]
    before: tuple[Effect, ...]
    after: tuple[Effect, ...]


def concern_memory(effects: tuple[Effect, ...]) -> bool:
    return any(effect.name not in _BESIDE_MEMORY for effect in effects)


@cache
def row_for(name: str) -> Row:
    """An empty one for a function that the table lacks."""
    candidates = _rows_of(line) if (line := _lines_by_name().get(name)) else ()
    return next((row for row in candidates if row.name == name), Row(name, None, ""))


def load() -> None:
    """Do now what the first call of `row_for` would."""
    _lines_by_name()


@cache
def rows() -> dict[str, Row]:
    table: dict[str, Row] = {}
    for line in _lines():
        for row in _rows_of(line):
            if table.setdefault(row.name, row) is not row:
                raise ValueError(f"the libc table has a second row for {row.name}")
    return table


def _lines() -> list[str]:
    """One for each row."""
    texts = (path.read_text(encoding="ascii") for path in sorted(TABLE.glob("*.txt")))
    lines = re.sub(r"\n +", " ", "\n".join(texts)).splitlines()
    return [line for line in lines if line and line[0] != "#"]


@cache
def _lines_by_name() -> dict[str, str]:
    """Every compile pays for this, so it reads no more of a row than its names."""
    index = {}
    for line in _lines():
        start, bracket, _ = line.partition(":")[0].partition("(")
        patterns = start.replace("*", " ").split()
        for pattern in patterns[-1:] if bracket else patterns:
            for name in expand(pattern.translate(_AS_CHOICES).replace("[v]", "{,v}")):
                index[name] = line
                if "FORTIFIED" in line:
                    index[f"__{name}_chk"] = line
    return index


def _rows_of(line: str) -> Iterator[Row]:
    head, _, words = line.partition(":")
    if not (prototype := _PROTOTYPE.fullmatch(head)):
        yield from (Row(name, None, words) for each in head.split() for name in expand(each))
        return
    result, pattern, parameters = prototype.groups()
    words = "".join(f"USES_DESCRIPTOR({fd}) " for fd in _DESCRIPTOR.findall(parameters)) + words
    parameters = _DESCRIPTOR.sub(r"int \1", parameters)
    for group, character in enumerate(("char", "wchar_t")[: 1 + ("<" in pattern)], 1):
        signature = _signature(
            result.replace("Char", character), parameters.replace("Char", character)
        )
        for name in expand(_WIDTHS.sub(rf"\{group}", pattern)):
            yield from _forms_of(Row(name, signature, words))


def _forms_of(row: Row) -> Iterator[Row]:
    assert row.signature
    result, parameters = row.signature
    if "[v]" in row.name:
        list_form = row.name.replace("[v]", "v")
        listed = Signature(result, (*parameters, Parameter("va_list", "list")))
        yield Row(list_form, listed, row.words)
        yield row._replace(name=row.name.replace("[v]", ""), list_form=list_form)
        return
    yield row
    if "FORTIFIED" in row.words:
        with_room = Signature(result, (*parameters, Parameter("size_t", "room")))
        yield Row(f"__{row.name}_chk", with_room, row.words)


def expand(pattern: str) -> list[str]:
    """As a shell does braces."""
    if "{" not in pattern:
        return [pattern]
    start, _, rest = pattern.partition("{")
    depth, choices, piece = 0, [], 0
    for mark in _MARK.finditer(rest):
        if not depth and mark[0] != "{":
            choices += expand(rest[piece : mark.start()])
            piece = mark.end()
        if (depth := depth + (mark[0] == "{") - (mark[0] == "}")) < 0:
            break
    endings = expand(rest[piece:])
    return [start + choice + ending for choice in choices for ending in endings]


def _signature(result: str, parameters: str) -> Signature:
    def parameter(text: str) -> Parameter:
        start = max(text.rfind(" "), text.rfind("*")) + 1
        return Parameter(text[:start].strip(), text[start:])

    texts = (text for text in parameters.split(",") if text.strip() not in ("", "void", "..."))
    return Signature(result.strip(), tuple(map(parameter, texts)))


@cache
def _parse_words(text: str) -> _Words:
    traits: dict[str, tuple[str, ...]] = {}
    sides: list[list[Effect]] = [[]]
    condition, lasting, position = "", "", 0
    while word := _WORD.search(text, position):
        arguments, position = _take_arguments(text, word.end())
        if word[0] == "->":
            sides.append([])
        elif word[0] == "IF":
            (condition,) = arguments
        elif word[0] in _ON:
            lasting = _ON[word[0]]
        elif word[0] in _TRAITS:
            traits[word[0]] = arguments
        else:
            both = f"{lasting} && ({condition})" if lasting and condition else lasting or condition
            sides[-1].append(Effect(word[0], arguments, both))
            condition = ""
    return _Words(traits, tuple(sides[0]), tuple(sides[1]) if sides[1:] else ())


def _take_arguments(text: str, position: int) -> tuple[tuple[str, ...], int]:
    """Those in the brackets that open at `position`, if any do, and where they end."""
    arguments, depth, start = [], 0, position + 1
    while text.startswith("(", position) or depth:
        character = text[position]
        depth += (character == "(") - (character == ")")
        position += 1
        if (character, depth) in ((",", 1), (")", 0)):
            arguments.append(text[start : position - 1].strip())
            start = position
    return tuple(arguments), position

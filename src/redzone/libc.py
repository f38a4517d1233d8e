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
    "QUICK", "SINCE", "UNTIL",
}  # fmt: skip
_COMMENT_OR_BREAK = re.compile(r"^#.*|\n +", re.MULTILINE)
_PROTOTYPE = re.compile(r"(.*[ *])(\S+?)\((.*)\)")
_CHOICE = re.compile(r"\{(.*?)}")
_WIDTHS = re.compile(r"<(\w*)\|(\w*)>")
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
        effects = {effect.name for effect in (*self.before, *self.after)}
        return self.has("ALLOCATOR") or bool(effects - {"BLOCKS", "SLEEPS"})

    @property
    def parameter_names(self) -> list[str]:
        return [each.name for each in self.signature.parameters] if self.signature else []


class _Words(NamedTuple):
    traits: dict[str, tuple[str, ...]]
    before: tuple[Effect, ...]
    after: tuple[Effect, ...]


def row_for(name: str) -> Row:
    """An empty one for a function that the table lacks."""
    return rows().get(name) or Row(name, None, "")


@cache
def rows() -> dict[str, Row]:
    table: dict[str, Row] = {}
    for path in sorted(TABLE.glob("*.txt")):
        for line in _COMMENT_OR_BREAK.sub(" ", path.read_text(encoding="ascii")).splitlines():
            for row in _rows_of(line.strip()):
                if table.setdefault(row.name, row) is not row:
                    raise ValueError(f"{path.name} has a second row for {row.name}")
    return table


def _rows_of(line: str) -> Iterator[Row]:
    head, _, words = line.partition(":")
    if not (prototype := _PROTOTYPE.fullmatch(head)):
        yield from (Row(name, None, words) for each in head.split() for name in _expand(each))
        return
    result, pattern, parameters = prototype.groups()
    for group, character in enumerate(("char", "wchar_t")[: 1 + ("<" in pattern)], 1):
        signature = _signature(
            result.replace("Char", character), parameters.replace("Char", character)
        )
        for name in _expand(_WIDTHS.sub(rf"\{group}", pattern)):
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


def _expand(pattern: str) -> list[str]:
    """As a shell does braces."""
    if not (choice := _CHOICE.search(pattern)):
        return [pattern]
    start, endings = pattern[: choice.start()], _expand(pattern[choice.end() :])
    return [start + middle + ending for middle in choice[1].split(",") for ending in endings]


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
    condition, position = "", 0
    while word := _WORD.search(text, position):
        arguments, position = _take_arguments(text, word.end())
        if word[0] == "->":
            sides.append([])
        elif word[0] == "IF":
            (condition,) = arguments
        elif word[0] in _TRAITS:
            traits[word[0]] = arguments
        else:
            sides[-1].append(Effect(word[0], arguments, condition))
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

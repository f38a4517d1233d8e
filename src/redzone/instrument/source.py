"""What the source called a local, and where it has an access."""

import re
import string
from fnmatch import fnmatchcase

from redzone.analysis.steps import Access
from redzone.llvm import Location, Module, Opcode, Value

_TEMPORARIES = {"ref", "agg", "tmp", "retval", "vla", "coerce"}
_BRACKETS = re.compile(r"\(anonymous namespace\)::|<[^<>()]*>|\([^<>()]*\)|\[abi:\w+]")
_OPERATOR = re.compile(r"\boperator(\(\)|[<>=-]+)")
_D_PART = re.compile(r"(?P<template>__[TU])?((?P<length>\d+)|Q(?P<distance>[A-Z]*[a-z]))")
_BASE_26 = str.maketrans(string.ascii_uppercase, (string.digits + string.ascii_lowercase)[:26])
_QUALIFIERS = re.compile(r" (const|volatile|&&?)(?=::| |$)")


def location_of(access: Access) -> Location:
    """The optimiser takes the line from an access that it moves, so borrow one from close by.

    That has no column, by which a report knows to say that it is not exact.
    """
    instruction = access.instruction
    own = instruction.location
    if not own or not own.line:
        # An index is usually on the access's own line. A pointer may come from far away.
        indexed = [access.pointer] * (access.pointer.opcode == Opcode.GEP)
        for related in (*indexed, *instruction.users()[-1:], instruction.next, access.pointer):
            if related and related.opcode and (location := related.location) and location.line:
                return location.without_column(instruction)
    return own


def name_of_local(module: Module, alloca: Value) -> str:
    """Empty for a temporary."""
    name = ir_name_of_local(module, alloca).partition(".")[0]
    return "" if name in _TEMPORARIES else name


def ir_name_of_local(module: Module, alloca: Value) -> str:
    # Newer clangs drop the names of values, and keep those of locals in an annotation.
    annotation = alloca.metadata(module.metadata_kind("annotation"))
    pairs = [node.operands() for node in annotation.operands()] if annotation else []
    names = [pair[1].string for pair in pairs if len(pair) == 2]
    return names[0] if names else alloca.name


def plain_name(demangled: str) -> str:
    """Without template arguments, parameters and return type: `ns::Filter::run`."""
    operators = _OPERATOR.findall(demangled)
    name, count = _OPERATOR.sub("\0", demangled), 1
    while count:
        name, count = _BRACKETS.subn("", name)
    name = _QUALIFIERS.sub("", name).strip().rpartition(" ")[2]
    return name.replace("\0", f"operator{operators[-1]}") if operators else name


def d_name(symbol: str) -> str:
    """As `app.Filter.run`, without parameters. In a template, it ends with the template's name."""
    names: list[str] = []
    position = 2
    while symbol.startswith("_D") and (part := _D_PART.match(symbol, position)):
        position = part.end()
        if part["length"]:
            position += int(part["length"])
            names.append(symbol[part.end() : position])
        else:  # an earlier name, by its distance in base 26
            distance = int(part["distance"].upper().translate(_BASE_26), 26)
            earlier = _D_PART.match(
                symbol, max(part.end() - len(part["distance"]) - 1 - distance, 0)
            )
            if not earlier or not earlier["length"]:
                break
            names.append(symbol[earlier.end() :][: int(earlier["length"])])
        if part["template"]:
            break
    return ".".join(names) or symbol


def is_d_symbol(symbol: str, glob: str) -> bool:
    """A glob may leave out the module, or all of the scopes."""
    name = d_name(symbol)
    return fnmatchcase(symbol, glob) or fnmatchcase(name, glob) or fnmatchcase(name, f"*.{glob}")

"""The ranges that memcpy and its kin read and write, where their length is not a constant.

A buffer counts as written whole if the call is told how much room it has, as `snprintf` is.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from redzone import libc
from redzone.analysis.steps import Body
from redzone.libc import Effect, Row
from redzone.llvm import Builder, Linkage, Type, Value


class Transfer(NamedTuple):
    instruction: Value
    pointer: Value
    length: Value
    is_write: bool


# For each effect of the libc table: what it does to each of its pointers, which a size follows.
_ROLES = {"READS": "r", "WRITES": "w", "COPIES": "wr", "MOVES": "wr", "COPIES_PADDED": "w-"}
_SIZE = re.compile(r"(WIDE\()?(\w+)\)?")
_INTRINSIC = re.compile(r"llvm\.(\w+)\..*")
_APPENDS_ALL = Effect("APPENDS", ("to", "from", "SIZE_MAX"))
_WIDE_CHARACTER = 4
_NO_LIMIT = 2**31 - 1  # what a constant from here on is meant as


def transfers_of(builder: Builder, body: Body) -> Iterator[Transfer]:
    for call in (*body.library_copies, *(call.instruction for call in body.calls)):
        row = libc.row_for(_INTRINSIC.sub(r"\1", body.name_of(call.callee)))
        if row.has("ROOM"):
            yield from _of_room(builder, call, row)
        for effect in row.before:
            if effect.name in _ROLES and not effect.condition:
                yield from _of_counted(builder, call, row, effect)
            elif effect.name == "COPIES_STRING" or effect == _APPENDS_ALL:
                yield from _of_string(builder, call, row, appends=effect == _APPENDS_ALL)


def _argument(call: Value, row: Row, parameter: str, type_: Type) -> Value | None:
    """A program may have declared the function otherwise."""
    argument = dict(zip(row.parameter_names, call.arguments(), strict=False)).get(parameter)
    return argument if argument and argument.type == type_ else None


def _is_wide(row: Row) -> bool:
    return bool(row.signature and "wchar_t" in row.signature.parameters[0].type)


def _of_counted(builder: Builder, call: Value, row: Row, effect: Effect) -> Iterator[Transfer]:
    module, (*pointers, size_text) = builder.module, effect.arguments
    size = _SIZE.fullmatch(size_text)
    if not size or not (count := _argument(call, row, size[2], module.i64)):
        return
    is_wide = size[1] or (effect.name == "COPIES_PADDED" and _is_wide(row))
    length = builder.before(call).multiply(count, _WIDE_CHARACTER if is_wide else 1)
    for name, role in zip(pointers, _ROLES[effect.name], strict=True):
        if role != "-" and (pointer := _argument(call, row, name, module.pointer)):
            yield Transfer(call, pointer, length, role == "w")


def _of_room(builder: Builder, call: Value, row: Row) -> Iterator[Transfer]:
    module, (buffer, *factors) = builder.module, row.trait("ROOM")
    if not (pointer := _argument(call, row, buffer, module.pointer)):
        return
    length = module.constant(module.i64, _WIDE_CHARACTER if _is_wide(row) else 1)
    for name in factors:
        count = _argument(call, row, name, module.i64) or _argument(call, row, name, module.i32)
        if not count or not 0 <= (count.integer or 0) < _NO_LIMIT:
            return
        if count.type == module.i32:
            count = builder.before(call).intrinsic("llvm.smax", count, 0)
        length = builder.before(call).multiply(builder.word(count), length)
    yield Transfer(call, pointer, length, True)


def _of_string(builder: Builder, call: Value, row: Row, *, appends: bool) -> Iterator[Transfer]:
    to, source = (_argument(call, row, name, builder.module.pointer) for name in ("to", "from"))
    if not to or not source or _is_wide(row):
        return
    length = builder.before(call).add(_length_of(builder, source), 1)
    yield Transfer(call, source, length, False)
    if appends:
        length = builder.before(call).add(_length_of(builder, to), length)
    yield Transfer(call, to, length, True)


def _length_of(builder: Builder, string: Value) -> Value:
    module = builder.module
    type_ = module.i64.returned_from(module.pointer)
    return builder.call_as(
        type_,
        module.function("strlen") or module.add_function("strlen", type_, Linkage.EXTERNAL),
        string,
    )

"""The ranges that memcpy and its kin read and write, where their length is not a constant."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from redzone.analysis.steps import Body
from redzone.llvm import Builder, Linkage, Value


class Transfer(NamedTuple):
    instruction: Value
    pointer: Value
    length: Value
    is_write: bool


# For each function: the argument that counts, the bytes in a unit, and which pointers it covers.
_COUNTED = {
    **dict.fromkeys(("memcpy", "memmove", "mempcpy"), (2, 1, "wr")),
    **dict.fromkeys(("wmemcpy", "wmemmove"), (2, 4, "wr")),
    **dict.fromkeys(("memset", "strncpy", "stpncpy"), (2, 1, "w")),
    **dict.fromkeys(("wmemset", "wcsncpy"), (2, 4, "w")),
    **dict.fromkeys(("bzero", "explicit_bzero"), (1, 1, "w")),
    **dict.fromkeys(("memcmp", "bcmp"), (2, 1, "rr")),
}
_DECORATION = re.compile(r"^llvm\.|^__|_chk$|\..*")


def transfers_of(builder: Builder, body: Body) -> Iterator[Transfer]:
    module = body.module
    for call in (*body.library_copies, *(call.instruction for call in body.calls)):
        name, arguments = _DECORATION.sub("", body.name_of(call.callee)), call.arguments()
        types = [argument.type for argument in arguments]
        if name in _COUNTED:
            position, unit, roles = _COUNTED[name]
            if types[position : position + 1] == [module.i64] and {*types[: len(roles)]} == {
                module.pointer
            }:
                length = builder.before(call).multiply(arguments[position], unit)
                for pointer, role in zip(arguments, roles, strict=False):
                    yield Transfer(call, pointer, length, role == "w")
        elif name in ("strcpy", "stpcpy", "strcat") and types[:2] == [module.pointer] * 2:
            length = builder.before(call).add(_length_of(builder, arguments[1]), 1)
            yield Transfer(call, arguments[1], length, False)
            if name == "strcat":
                length = builder.before(call).add(_length_of(builder, arguments[0]), length)
            yield Transfer(call, arguments[0], length, True)


def _length_of(builder: Builder, string: Value) -> Value:
    module = builder.module
    type_ = module.i64.returned_from(module.pointer)
    return builder.call_as(
        type_,
        module.function("strlen") or module.add_function("strlen", type_, Linkage.EXTERNAL),
        string,
    )

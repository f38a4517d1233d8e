"""Fill each local that may hold a string with a byte that ends none, as the heap does a new block.

    char code[8];                   char code[8];
    strncpy(code, text, 7);   ->    memset(code, 0xbe, 8);
    strlen(code);                   strncpy(code, text, 7);
                                    strlen(code);

Without its terminator, a string then always runs into the red zone. Other locals are not filled.
"""

import re

from redzone.analysis.steps import Body
from redzone.instrument.address.locals import Locals
from redzone.instrument.address.unit import Unit
from redzone.instrument.source import ir_name_of_local
from redzone.llvm import Opcode, Type, Value

_PATTERN = 0xBE
_TAKES_STRING = re.compile(r"(__)?(st[rp]|wc[sp])(n?(cpy|cat|len|cmp|dup)|r?chr|str)(_chk)?")
_FILLS = ("llvm.memset.", "llvm.memcpy.")


def fill_strings(unit: Unit, body: Body, locals_: Locals) -> None:
    module, builder = unit.module, unit.builder
    indexed = {a.address.base for a in body.accesses if a.address.terms and not a.is_write}
    given_to_libc = {
        body.addresses.of(argument).base
        for call in body.calls
        if _TAKES_STRING.fullmatch(body.name_of(call.callee))
        for argument in call.instruction.arguments()[:2]
        if argument.type == module.pointer
    }
    starts: dict[Value, list[Value]] = {}
    for marker in body.lifetimes:
        if marker.begins:
            starts.setdefault(marker.local, []).append(marker.instruction)

    for alloca, local in locals_.fixed.items():
        may_be_scanned = alloca in locals_.framed or alloca in indexed
        if alloca in given_to_libc or (may_be_scanned and _is_text(unit, alloca.allocated_type)):
            for start in starts.get(alloca, [alloca]):
                if not _is_initialized(body, alloca, local.size, start):
                    builder.before(start.next, start.location).fill(alloca, _PATTERN, local.size)
    for alloca in locals_.dynamic:
        # What `alloca` returns is bytes too, but often an interpreter's whole frame.
        is_text = alloca.allocated_type == module.i8
        if alloca in given_to_libc or (is_text and ir_name_of_local(module, alloca)[:3] == "vla"):
            builder.before(alloca.next, alloca.location)
            unit_size = module.size_of(alloca.allocated_type)
            size = builder.multiply(builder.word(alloca.operand(0)), unit_size)
            builder.fill(alloca, _PATTERN, size)


def _is_text(unit: Unit, type_: Type) -> bool:
    return type_.is_array and (type_.element == unit.module.i8 or _is_text(unit, type_.element))


def _is_initialized(body: Body, alloca: Value, size: int, start: Value) -> bool:
    """Whether the program fills all of it in the block where its scope starts."""
    return any(
        user.opcode == Opcode.CALL
        and user.block == start.block
        and body.name_of(user.callee).startswith(_FILLS)
        and (user.operand(0), user.operand(2).integer) == (alloca, size)
        for user in alloca.users()
    )

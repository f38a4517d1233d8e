"""Finds the array members that an access must stay inside, from the types of unoptimised GEPs.

    struct { char name[8]; int admin; } *user;
    user->name[i] = 0;        ->    redzone.member(user->name, i, 1, "name, 8 bytes")

These stay legal: an array at the end of its struct or of one element, going from a member back to
its container, `&user->name` as the start of a longer range, and zeroing whole members at once.
"""

from collections.abc import Iterator
from typing import NamedTuple

from redzone.analysis.addresses import Address, greatest_value, is_inside
from redzone.analysis.steps import Body
from redzone.instrument.address.strict.copies import Transfer
from redzone.llvm import Builder, Global, Kind, Module, Opcode, Type, Value

MARKER = "redzone.member"  # (start, offset, length, number of an Array)


class Array(NamedTuple):
    name: str
    size: int
    is_written: bool


class _Field(NamedTuple):
    struct: Type
    number: int

    @property
    def type(self) -> Type:
        return self.struct.field(self.number)


def enclosing(
    builder: Builder, body: Body, transfer: Transfer
) -> Iterator[tuple[Array, Value, Value]]:
    """Each array that the transfer might leave, with its start and the offset from there."""
    module = body.module
    address = body.addresses.of(transfer.pointer)
    for start, field in _members_around(body, transfer):
        origin = body.addresses.of(start)
        if origin.base != address.base or not _is_bounded(field):
            continue
        within = Address(start, address.terms[len(origin.terms) :], address.offset - origin.offset)
        size, length = module.size_of(field.type), transfer.length.integer
        if length is not None and (
            is_inside(within, length, size) or _clears_members(body, transfer, field, within)
        ):
            continue
        name = start.name.rstrip("0123456789") if start.opcode else ""
        yield (
            Array(name, size, transfer.is_write),
            start,
            builder.before(transfer.instruction).total(within.terms, within.offset),
        )


def _members_around(body: Body, transfer: Transfer) -> Iterator[tuple[Value, _Field]]:
    pointer, wanted = transfer.pointer, None  # `wanted` is the struct that was last selected from
    # Constant folding has erased the decay of a global's member. At offset 0, it is the struct.
    is_copy = transfer.instruction.opcode == Opcode.CALL and not _is_fill(body, transfer)
    is_folded = is_copy and not pointer.opcode and body.addresses.of(pointer).offset
    if is_folded and (field := _field_of_global(body, pointer, None)):
        yield pointer, field
    while pointer.operator == Opcode.GEP:
        type_, (parent, *indices) = pointer.indexed_type, pointer.operands()
        if type_.is_struct and len(indices) > 1:
            wanted = type_
        elif type_ == body.module.i8 and (indices[0].integer or 0) < 0:
            return  # on its way back to a container
        elif type_.is_array and len(indices) == 2 and indices[0].integer == 0:
            field = (
                _field_selected_by(parent)
                if parent.opcode
                else _field_of_global(body, parent, type_)
            )
            if field and field.type == type_ and wanted in (None, _innermost(type_)):
                yield parent, field
        pointer = parent


def _field_selected_by(pointer: Value) -> _Field | None:
    if (
        pointer.opcode != Opcode.GEP
        or not pointer.indexed_type.is_struct
        or len(pointer.operands()) != 3
    ):
        return None
    return _Field(pointer.indexed_type, pointer.operand(2).integer or 0)


def _field_of_global(body: Body, pointer: Value, array: Type | None) -> _Field | None:
    """The array member, of this type if one is given, that starts at a constant address."""
    module = body.module
    base, _, offset = body.addresses.of(pointer)
    if base.kind != Kind.GLOBAL_VARIABLE:
        return None
    type_ = Global(base).value_type
    while (
        type_.is_sized
        and 0 <= offset < module.size_of(type_)
        and (type_.is_array or type_.is_struct)
    ):
        if type_.is_array:
            type_ = type_.element
            offset %= module.size_of(type_)
            continue
        # An initializer may have a nameless type of its own, in which arrays are cut into pieces.
        if type_.is_literal or type_.is_union:
            return None
        field = _Field(
            type_, max(i for i in range(type_.length) if module.offset_of(type_, i) <= offset)
        )
        offset -= module.offset_of(type_, field.number)
        type_ = field.type
        if (
            not offset
            and type_.is_array
            and (type_ == array if array else not type_.element.is_struct)
        ):
            return field
    return None


def _innermost(type_: Type) -> Type:
    return _innermost(type_.element) if type_.is_array else type_


def _is_bounded(field: _Field) -> bool:
    later = field.struct.length - field.number - 1
    if later == 1 and field.struct.is_packed:  # clang may have added that field, as padding
        last = _innermost(field.struct.field(field.number + 1))
        later -= last.is_integer and last.bits == 8
    return later > 0 and field.type.length > 1


def _is_fill(body: Body, transfer: Transfer) -> bool:
    call = transfer.instruction
    name = body.name_of(call.callee) if call.opcode == Opcode.CALL else ""
    return "bzero" in name or ("memset" in name and call.operand(1).integer == 0)


def _clears_members(body: Body, transfer: Transfer, field: _Field, within: Address) -> bool:
    if within.terms or within.offset or not _is_fill(body, transfer):
        return False
    end = body.module.offset_of(field.struct, field.number) + (transfer.length.integer or 0)
    return end in _boundaries(body.module, field.struct)


def _boundaries(module: Module, struct: Type) -> set[int]:
    starts = {module.offset_of(struct, i): struct.field(i) for i in range(struct.length)}
    return {
        module.size_of(struct),
        *starts,
        *(at + module.size_of(type_) for at, type_ in starts.items()),
    }


def is_settled(marker: Value, arrays: list[Array]) -> bool:
    _, offset, length, number = marker.arguments()
    greatest, longest = greatest_value(offset), greatest_value(length)
    return (
        greatest is not None
        and longest is not None
        and greatest + longest <= arrays[number.integer or 0].size
    )

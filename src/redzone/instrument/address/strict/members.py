"""Finds the array members that a pointer was taken from, by the types of unoptimised GEPs.

    struct { char name[8]; int admin; } *user;
    user->name[i] = 0;        ->    redzone.member(&user->name[i], i, 1, "name, 8 bytes")

These stay legal: going past an array that ends its struct, going from a member back to its
container, `&user->name` as the start of a longer range, and zeroing whole members at once.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from redzone.abi.address import MEMBER_NUMBER_BITS
from redzone.analysis.addresses import Address, greatest_value
from redzone.analysis.steps import Body
from redzone.llvm import Global, Kind, Module, Opcode, Type, Value

MARKER = "redzone.member"  # (pointer, its offset in the array, length, the array's number, Use)

OPEN_ENDED = 1 << 46  # the limit of an array that the program may have given more room


class Use:
    READ, WRITE, CLEAR = range(3)


class Array(NamedTuple):
    name: str
    size: int
    limit: int
    ends: frozenset[int] = frozenset()  # the lengths that end on an edge of a later member


class Field(NamedTuple):
    struct: Type
    number: int

    @property
    def type(self) -> Type:
        return self.struct.field(self.number)


class Selection(NamedTuple):
    start: Value
    field: Field


class Members:
    """The module's array members, numbered from 1. Number 0 holds whatever is asked of it."""

    def __init__(self, module: Module, whole_globals: frozenset[str] | None = None) -> None:
        self._module = module
        self._whole_globals = whole_globals
        self._numbers: dict[tuple[str, Field], int] = {}
        self.arrays = [Array("", 0, OPEN_ENDED)]

    def number_of(self, selection: Selection) -> int:
        start, field = selection
        name = start.name.rstrip("0123456789") if start.opcode else ""
        if (name, field) not in self._numbers and not len(self.arrays) >> MEMBER_NUMBER_BITS:
            size = self._module.size_of(field.type)
            self._numbers[name, field] = len(self.arrays)
            limit = OPEN_ENDED if is_last(field) else size
            self.arrays.append(Array(name, size, limit, _ends(self._module, field)))
        return self._numbers.get((name, field), 0)

    def selections(self, body: Body, pointer: Value) -> Iterator[Selection]:
        """Those that bound the pointer, innermost first."""
        steps: list[Value] = []
        while True:
            selection = self._selected(body, pointer)
            if (
                selection
                and selection.field.type.length > 1
                and not any(leaves(body, step, [selection.field]) for step in steps)
            ):
                yield selection
            # A constant offset from a global may be any member's.
            is_folded = not pointer.opcode and pointer.operator == Opcode.GEP
            if pointer.operator != Opcode.GEP or (
                is_folded and pointer.operand(0).kind == Kind.GLOBAL_VARIABLE
            ):
                return
            steps.append(pointer)
            pointer = pointer.operand(0)

    def _selected(self, body: Body, pointer: Value) -> Selection | None:
        """The member that decays, or is indexed, to give this very pointer."""
        if pointer.kind == Kind.GLOBAL_VARIABLE:
            return self._first_member(Global(pointer))
        if pointer.operator != Opcode.GEP:
            return None
        type_, (parent, *indices) = pointer.indexed_type, pointer.operands()
        if type_.is_array and len(indices) == 2 and indices[0].integer == 0:
            field = _field_of(parent) if parent.opcode else _field_of_global(body, parent, type_)
            return Selection(parent, field) if field and field.type == type_ else None
        # Constant folding has erased the decay of a global's member.
        field = None if pointer.opcode else _field_of(pointer)
        return Selection(pointer, field) if field and _holds_scalars(field.type) else None

    def _first_member(self, variable: Global) -> Selection | None:
        """In the IR it is the struct itself, so only the source can tell the two apart."""
        type_, name = variable.value_type, variable.name.split(".")
        if self._whole_globals is None or not self._whole_globals.isdisjoint(name):
            return None
        if not type_.is_struct or type_.is_literal or type_.is_union or not type_.length:
            return None
        return Selection(variable, Field(type_, 0)) if _holds_scalars(type_.field(0)) else None

    def is_settled(self, marker: Value) -> bool:
        _, offset, length, number, use = marker.arguments()
        if number.integer is None:
            return use.integer == Use.CLEAR  # it may well end with a later member
        array = self.arrays[number.integer]
        if use.integer == Use.CLEAR and offset.integer == 0 and length.integer in array.ends:
            return True
        greatest, longest = greatest_value(offset), greatest_value(length)
        if not array.size or (greatest is not None and array.limit == OPEN_ENDED):
            return True
        return greatest is not None and longest is not None and greatest + longest <= array.limit


def root_of(pointer: Value) -> tuple[Value, list[Value]]:
    """Where the pointer's arithmetic starts, and its steps."""
    steps = []
    while pointer.operator == Opcode.GEP:
        steps.append(pointer)
        pointer = pointer.operand(0)
    return pointer, steps


def distance(body: Body, start: Value, pointer: Value) -> Address | None:
    """The pointer as an offset from an earlier step of its own."""
    origin, address = body.addresses.of(start), body.addresses.of(pointer)
    if origin.base != address.base:
        return None
    return Address(start, address.terms[len(origin.terms) :], address.offset - origin.offset)


def leaves(body: Body, step: Value, fields: Iterable[Field]) -> bool:
    """Whether a GEP may be the way from one of these members back to its container."""
    type_, indices = step.indexed_type, step.operands()[1:]
    if type_.is_struct and len(indices) > 1:
        return _may_contain(type_, {_name_of(field.struct) for field in fields})
    if len(indices) != 1 or step.name.startswith("incdec"):
        return False
    back = -(indices[0].integer or 0) * body.module.size_of(type_)
    return back > 0 and any(back >= body.module.offset_of(*field) for field in fields)


def is_last(field: Field) -> bool:
    later = field.struct.length - field.number - 1
    if later == 1 and field.struct.is_packed:  # clang may have added that field, as padding
        last = innermost(field.struct.field(field.number + 1))
        later -= last.is_integer and last.bits == 8
    return not later


def innermost(type_: Type) -> Type:
    return innermost(type_.element) if type_.is_array else type_


def _holds_scalars(type_: Type) -> bool:
    return type_.is_array and not innermost(type_).is_struct


def _name_of(struct: Type) -> str:
    return struct.name.removesuffix(".base")


def _may_contain(type_: Type, names: set[str]) -> bool:
    """The type of a union shows only one of its members."""
    if not (type_ := innermost(type_)).is_struct:
        return False
    fields = map(type_.field, range(type_.length))
    return type_.is_union or _name_of(type_) in names or any(_may_contain(f, names) for f in fields)


def _field_of(pointer: Value) -> Field | None:
    if pointer.operator != Opcode.GEP or len(pointer.operands()) != 3:
        return None
    struct = pointer.indexed_type
    return Field(struct, pointer.operand(2).integer or 0) if struct.is_struct else None


def _field_of_global(body: Body, pointer: Value, array: Type) -> Field | None:
    """The member of this type that starts at a constant address."""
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
            return _field_of(pointer)
        field = Field(
            type_, max(i for i in range(type_.length) if module.offset_of(type_, i) <= offset)
        )
        offset -= module.offset_of(type_, field.number)
        type_ = field.type
        if not offset and type_ == array:
            return field
    return None


def _ends(module: Module, field: Field) -> frozenset[int]:
    struct, edges = field.struct, {module.size_of(field.struct)}
    for later in range(field.number, struct.length):
        start = module.offset_of(struct, later)
        edges |= {start, start + module.size_of(struct.field(later))}
    return frozenset(edge - module.offset_of(*field) for edge in edges)

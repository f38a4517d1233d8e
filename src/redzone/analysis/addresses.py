"""Splits a pointer into a base, scaled indices and a constant offset.

    &rows[i + 1].cells[2]    ->    rows + 24 * i + 32

Two addresses with the same base and indices lie a known distance apart.
"""

from typing import NamedTuple

from redzone.llvm import Module, Opcode, Type, Value

Terms = tuple[tuple[Value, int], ...]

# A longer chain is cut and treated as a base, so that each pointer costs a bounded amount.
_MOST_TERMS = 6


class Address(NamedTuple):
    base: Value
    terms: Terms  # each index, which counts as signed, with its scale
    offset: int


class Addresses:
    """Remembers its answers, so it must not outlive a change to the instructions it has seen."""

    def __init__(self, module: Module, equals: dict[Value, Value] | None = None) -> None:
        """A base in `equals` is named by the value there, which need not be available with it."""
        self._module = module
        self._equals = {} if equals is None else equals
        self._known: dict[Value, Address] = {}

    def of(self, pointer: Value) -> Address:
        chain = []
        while (address := self._known.get(pointer)) is None:
            if pointer.operator != Opcode.GEP:
                address = self._known[pointer] = Address(self._equals.get(pointer, pointer), (), 0)
                break
            chain.append(pointer)
            pointer = pointer.operand(0)
        for step in reversed(chain):
            address = self._known[step] = self._index(address, step)
        return address

    def _index(self, start: Address, gep: Value) -> Address:
        module = self._module
        base, terms, offset = start
        if len(terms) >= _MOST_TERMS:
            base, terms, offset = gep.operand(0), (), 0
        type_: Type | None = None
        for index in gep.operands()[1:]:
            constant = index.integer
            if type_ and type_.is_struct and constant is not None:
                offset += module.offset_of(type_, constant)
                type_ = type_.field(constant)
                continue
            type_ = type_.element if type_ else gep.indexed_type
            scale = module.size_of(type_)
            if constant is None:
                index, constant = self._without_constant(index)
                terms += ((index, scale),)
            offset += constant * scale
        return Address(base, terms, (offset + 2**63) % 2**64 - 2**63)

    def _without_constant(self, index: Value) -> tuple[Value, int]:
        # A narrower sum could wrap before it is widened.
        if is_sum(index) and index.type == self._module.i64:
            constant = index.operand(1).integer
            if constant is not None:
                return index.operand(0), constant
        return index, 0


def is_sum(value: Value) -> bool:
    opcode = value.opcode
    return opcode == Opcode.ADD or (opcode == Opcode.OR and value.is_disjoint)


def greatest_value(index: Value, depth: int = 4) -> int | None:
    """A bound that the index never exceeds. None unless it is also sure not to be negative."""
    if (constant := index.integer) is not None:
        return constant if constant >= 0 else None
    opcode = index.opcode
    if not depth or opcode not in _BOUNDED:
        return None
    left = greatest_value(index.operand(0), depth - 1)
    if opcode == Opcode.ZEXT:
        return (1 << index.operand(0).type.bits) - 1 if left is None else left
    right = index.operand(1).integer
    if right is None or right <= 0:
        return None
    if opcode == Opcode.AND:
        return right if left is None else min(left, right)
    if opcode == Opcode.UREM:
        return right - 1
    return ((1 << index.type.bits) - 1 if left is None else left) >> right


_BOUNDED = {Opcode.ZEXT, Opcode.AND, Opcode.UREM, Opcode.LSHR}


def is_inside(address: Address, size: int, object_size: int) -> bool:
    """Whether `size` bytes at the address are sure to lie in an object that starts at its base."""
    last = address.offset
    for index, scale in address.terms:
        greatest = greatest_value(index)
        if greatest is None:
            return False
        last += greatest * scale
    return address.offset >= 0 and last + size <= object_size

"""Computes the mask of a value, which has a bit set for each of its own that is unset.

    flags = word & 0xff        ->       mask(flags) = mask(word) & 0xff

Logic, shifts and comparisons are exact, since packed fields and merged conditions depend on that.
Elsewhere a mask may have too few bits, which costs a detection at worst. None stands for all 0.
"""

import re
from functools import cache, reduce

from redzone.abi.uninit import UNINIT_RESULTS, Errand
from redzone.instrument.uninit.x86_64 import Assembly
from redzone.llvm import Builder, Module, Opcode, Predicate, Type, Value

Mask = Value | None

_SHIFTS = (Opcode.SHL, Opcode.LSHR, Opcode.ASHR)
_EXTENSIONS = (Opcode.ZEXT, Opcode.SEXT)
_CONVERSIONS = range(Opcode.FP_TO_UI, Opcode.FP_EXT + 1)
_FOLLOWED = {
    *range(Opcode.ADD, Opcode.XOR + 1), *range(Opcode.GEP, Opcode.FCMP + 1), Opcode.SELECT,
    *range(Opcode.EXTRACT_ELEMENT, Opcode.INSERT_VALUE + 1), Opcode.FNEG, Opcode.FREEZE,
}  # fmt: skip
# To these a flag is a number, and never one field among others.
_TAKES_WHOLE = {
    Opcode.STORE, Opcode.ADD, Opcode.SUB, Opcode.CALL, Opcode.INVOKE, Opcode.RET, Opcode.GEP,
    Opcode.ICMP,
}  # fmt: skip
_INTRINSICS = re.compile(
    r"llvm\.(?:(?P<permutes>bswap|bitreverse|fshl|fshr)|(?P<counts>ct(?:pop|lz|tz))"
    r"|(?P<lanewise>abs|[su]m(?:in|ax)|[su](?:add|sub)\.sat|fabs|sqrt|fma|fmuladd|m(?:in|ax)\w+|floor"
    r"|ceil|trunc|rint|nearbyint|round\w*|copysign|pow|exp2?|log\d*|sin|cos|expect|ptrmask)"
    r"|\w+\.with\.overflow|[su]cmp|is\.fpclass|l+round|vector\.reduce\.(?:f?add|f?mul|xor|\wm..))\."
)


def follows_operands(opcode: int, callee: str = "") -> bool:
    return opcode in _FOLLOWED or (callee[:5] == "llvm." and bool(_INTRINSICS.match(callee)))


def is_register(module: Module, type_: Type) -> bool:
    is_simple = type_.is_sized and not type_.is_struct and not type_.is_array
    return is_simple and module.stored_size_of(type_) <= 8


def returned_parts(module: Module, type_: Type) -> list[Type]:
    """Empty unless a function can return it with its mask."""
    parts = [type_.field(n) for n in range(type_.length)] if type_.is_struct else [type_]
    fits = len(parts) <= UNINIT_RESULTS and all(is_register(module, part) for part in parts)
    return parts if fits else []


def _is_taken_whole(flag: Value) -> bool:
    return all(
        _is_taken_whole(user) if user.opcode in _EXTENSIONS else user.opcode in _TAKES_WHOLE
        for user in flag.users()
    )


class Masks:
    def __init__(self, builder: Builder, assembly: Assembly) -> None:
        self.builder = builder
        self.assembly = assembly
        self._module = builder.module
        self.type_for = cache(self._type_for)

    def _type_for(self, type_: Type) -> Type:
        """A struct or an array has one long integer."""
        if type_.is_vector:
            return self.type_for(type_.element).vector_of(type_.length)
        if type_.is_integer:
            return type_
        return self._module.integer_type(8 * max(self._module.stored_size_of(type_), 1))

    def or_zero(self, mask: Mask, of: Value) -> Value:
        return mask or self._module.zero(self.type_for(of.type))

    def flat(self, mask: Value) -> Value:
        """As one integer."""
        if not (type_ := mask.type).is_vector:
            return mask
        whole = self._module.integer_type(type_.element.bits * type_.length)
        return self.builder.cast(Opcode.BITCAST, mask, whole)

    def shaped(self, bits: Value, type_: Type) -> Value:
        """The low bits of an integer, as the mask of a value of that type."""
        wanted = self.type_for(type_)
        if not wanted.is_vector:
            return self.builder.resize(bits, wanted)
        whole = self._module.integer_type(wanted.element.bits * wanted.length)
        return self.builder.cast(Opcode.BITCAST, self.builder.resize(bits, whole), wanted)

    def any(self, mask: Value) -> Value:
        """Whether any of it is unset."""
        return self._lanes_unset(self.flat(mask))

    def testable(self, mask: Value) -> Value:
        """An integer that fits in a register, and is 0 if the mask is."""
        flat = self.flat(mask)
        return self.assembly.in_register(flat if flat.type.bits <= 64 else self.any(flat))

    def part(self, mask: Value, struct: Type, indices: list[int]) -> Value:
        offset, type_ = self._locate(struct, indices)
        return self.shaped(self.builder.binary(Opcode.LSHR, mask, 8 * offset), type_)

    def placed(self, mask: Value, struct: Type, indices: list[int]) -> Value:
        """The mask of a struct in which only that part is unset."""
        wide = self.builder.resize(self.flat(mask), self.type_for(struct))
        return self.builder.binary(Opcode.SHL, wide, 8 * self._locate(struct, indices)[0])

    def either(self, *masks: Mask) -> Mask:
        present = [mask for mask in masks if mask]
        return reduce(self._or, present) if present else None

    def derive(self, result: Value, opcode: int, operands: list[Value], masks: list[Mask]) -> Mask:
        """Of an instruction but a call, of whose operands at least one has a mask."""
        if opcode <= Opcode.XOR:
            return self._of_binary(result, opcode, operands, masks)
        if opcode == Opcode.GEP:
            return self._of_address(result, masks)
        if opcode <= Opcode.BITCAST or opcode in (Opcode.FNEG, Opcode.FREEZE):
            assert masks[0]
            return self._of_unary(result, opcode, masks[0])
        if opcode in (Opcode.ICMP, Opcode.FCMP):
            return self._of_comparison(result, opcode, operands, masks)
        if opcode == Opcode.SELECT:
            return self._of_select(result, operands, masks)
        return self._of_parts(result, opcode, operands, masks)

    def of_call(self, call: Value, name: str, arguments: list[Value], masks: list[Mask]) -> Mask:
        """Of a function that only computes."""
        builder, type_ = self.builder, self.type_for(call.type)
        kind = match.lastgroup if (match := _INTRINSICS.match(name)) else None
        if kind == "lanewise":
            return self.either(*(mask for mask in masks if mask and mask.type == type_))
        if kind == "permutes":
            values = map(self.or_zero, masks[:2], arguments)
            return builder.call_as(call.called_type, call.callee, *values, *arguments[2:])
        if type_.is_vector:
            return None
        if kind == "counts":  # which may stop short of the unset bits
            all_unset = builder.compare(Predicate.EQ, self.or_zero(masks[0], call), -1)
            return builder.cast(Opcode.SEXT, all_unset, type_)
        return self._spread(self.either(*(self.any(mask) for mask in masks if mask)), type_)

    def _of_binary(
        self, result: Value, opcode: int, operands: list[Value], masks: list[Mask]
    ) -> Mask:
        builder, right, (left_mask, right_mask) = self.builder, operands[1], masks
        if opcode in (Opcode.AND, Opcode.OR):
            return self._exact_logic(opcode, operands, masks)
        if opcode in _SHIFTS:
            moved = left_mask and builder.binary(opcode, left_mask, right)
            by_unset = right_mask and self._spread(self._lanes_unset(right_mask), result.type)
            return self.either(moved, by_unset)
        if opcode == Opcode.MUL and left_mask and (factor := right.integer) is not None:
            return builder.multiply(left_mask, factor & -factor)  # its low zeros are set
        return self.either(*masks)

    def _exact_logic(self, opcode: int, operands: list[Value], masks: list[Mask]) -> Value:
        """An unset bit counts unless the other operand's settles the result."""

        def admits(index: int) -> Value:
            value = operands[index] if opcode == Opcode.AND else self._not(operands[index])
            return self._or(value, other) if (other := masks[index]) else value

        left, right = masks
        mask = self.either(
            left and self.builder.binary(Opcode.AND, left, admits(1)),
            right and self.builder.binary(Opcode.AND, right, admits(0)),
        )
        assert mask
        return mask

    def _of_flag(self, result: Value, mask: Value) -> Value:
        """A byte in memory is unset only as a whole, so a flag must be too, where that is safe."""
        if mask.type.is_vector or not _is_taken_whole(result):
            return mask
        return self.builder.cast(Opcode.SEXT, self.any(mask), mask.type)

    def _of_address(self, result: Value, masks: list[Mask]) -> Mask:
        type_ = self.type_for(result.type)
        if type_.is_vector:
            return None
        return self.either(*(self.builder.resize(mask, type_) for mask in masks if mask))

    def _of_unary(self, result: Value, opcode: int, mask: Value) -> Mask:
        builder, type_ = self.builder, self.type_for(result.type)
        if opcode in _CONVERSIONS:
            return self._spread(self._lanes_unset(mask), type_)
        if opcode in (Opcode.SEXT, Opcode.BITCAST):
            return builder.cast(opcode, mask, type_)
        resized = builder.resize(mask, type_)
        is_flag = opcode == Opcode.ZEXT and mask.type == self._module.i1
        return self._of_flag(result, resized) if is_flag else resized

    def _of_comparison(
        self, result: Value, opcode: int, operands: list[Value], masks: list[Mask]
    ) -> Mask:
        builder, both = self.builder, self.either(*masks)
        assert both
        if opcode == Opcode.FCMP:
            return self._lanes_unset(both)
        if not both.type.is_vector and both.type.bits <= 64:
            test = self.assembly.in_register(both)
            details = both.type.bits, result.predicate
            compared = self.compared(operands, masks)
            return builder.resize(
                self.assembly.refine(test, Errand.COMPARE, details, compared), self._module.i1
            )
        if result.predicate not in (Predicate.EQ, Predicate.NE):
            return builder.compare(Predicate.EQ, both, self._module.ones(both.type))
        difference = builder.binary(Opcode.XOR, *map(self._bits, operands))
        is_settled = self._lanes_unset(builder.binary(Opcode.AND, difference, self._not(both)))
        return builder.binary(Opcode.AND, self._lanes_unset(both), self._not(is_settled))

    def compared(self, operands: list[Value], masks: list[Mask]) -> list[Value]:
        """What the runtime needs in order to tell whether a comparison is open."""
        values = *map(self._bits, operands), *map(self.or_zero, masks, operands)
        return [*map(self.assembly.in_register, values)]

    def _of_select(self, result: Value, operands: list[Value], masks: list[Mask]) -> Mask:
        builder, (condition, *choices) = self.builder, operands
        of_condition, *of_choices = masks
        if result.type == self._module.i1 and not of_condition and None in of_choices:
            chosen = condition if of_choices[0] else self._not(condition)
            return builder.binary(Opcode.AND, chosen, self.or_zero(self.either(*masks), result))
        mask = builder.select(condition, *map(self.or_zero, of_choices, choices))
        if not of_condition or result.type.is_struct or result.type.is_array:
            return mask
        difference = builder.binary(Opcode.XOR, *map(self._bits, choices))
        mask = builder.select(of_condition, self.either(difference, *of_choices) or mask, mask)
        is_flag = all(choice.integer is not None for choice in choices)
        return self._of_flag(result, mask) if is_flag else mask

    def _of_parts(
        self, result: Value, opcode: int, operands: list[Value], masks: list[Mask]
    ) -> Mask:
        builder, whole = self.builder, self.or_zero(masks[0], operands[0])
        if opcode == Opcode.EXTRACT_ELEMENT:
            return builder.lane(whole, operands[1])
        if opcode == Opcode.EXTRACT_VALUE:
            return self.part(whole, operands[0].type, result.indices)
        other = self.or_zero(masks[1], operands[1])
        if opcode == Opcode.INSERT_ELEMENT:
            return builder.with_lane(whole, other, operands[2])
        if opcode == Opcode.SHUFFLE_VECTOR:
            return builder.shuffle(whole, other, (lane or 0 for lane in result.lanes_chosen))
        field = self.placed(self._module.ones(other.type), result.type, result.indices)
        kept = builder.binary(Opcode.AND, whole, self._not(field))
        return self._or(kept, self.placed(other, result.type, result.indices))

    def _locate(self, type_: Type, indices: list[int]) -> tuple[int, Type]:
        offset = 0
        for index in indices:
            if type_.is_struct:
                offset, type_ = offset + self._module.offset_of(type_, index), type_.field(index)
            else:
                offset, type_ = offset + index * self._module.size_of(type_.element), type_.element
        return offset, type_

    def _bits(self, value: Value) -> Value:
        type_ = value.type
        is_pointer = (type_.element if type_.is_vector else type_).is_pointer
        opcode = Opcode.PTR_TO_INT if is_pointer else Opcode.BITCAST
        return self.builder.cast(opcode, value, self.type_for(type_))

    def _lanes_unset(self, mask: Value) -> Value:
        if mask.type == self._module.i1:
            return mask
        return self.builder.compare(Predicate.NE, mask, self._module.zero(mask.type))

    def _spread(self, flags: Mask, type_: Type) -> Mask:
        return flags and self.builder.cast(Opcode.SEXT, flags, type_)

    def _or(self, left: Value, right: Value) -> Value:
        return self.builder.binary(Opcode.OR, left, right)

    def _not(self, value: Value) -> Value:
        return self.builder.binary(Opcode.XOR, value, self._module.ones(value.type))

"""Recognises the shadow addresses that ASan and MSan compute."""

from redzone.llvm import Builder, Opcode, Value

GRANULE = 8
ASAN_OFFSET = 0x7FFF8000
MSAN_MASK = 0x500000000000

_CASTS = (Opcode.INT_TO_PTR, Opcode.PTR_TO_INT)
_DEEPEST = 8


def asan_shadow(builder: Builder, address: Value) -> Value:
    granule = builder.binary(Opcode.LSHR, address, GRANULE.bit_length() - 1)
    return builder.pointer(builder.add(granule, ASAN_OFFSET))


def msan_shadow(builder: Builder, pointer: Value) -> Value:
    """As an integer."""
    return builder.binary(Opcode.XOR, builder.word(pointer), MSAN_MASK)


def described_by_asan(shadow: Value) -> tuple[Value, bool] | None:
    """The integer address whose shadow this is, and whether it has the usual offset."""
    if shadow.opcode != Opcode.INT_TO_PTR or (sum_ := shadow.operand(0)).opcode != Opcode.ADD:
        return None
    if not _is_granule(granule := sum_.operand(0)):
        return None
    return granule.operand(0), sum_.operand(1).integer == ASAN_OFFSET


def _is_granule(value: Value) -> bool:
    return value.operator == Opcode.LSHR and value.operand(1).integer == GRANULE.bit_length() - 1


def described_by_msan(shadow: Value) -> Value | None:
    if shadow.opcode != Opcode.INT_TO_PTR or not is_msan_mapping(mapped := shadow.operand(0)):
        return None
    return mapped.operand(0)


def is_msan_mapping(value: Value) -> bool:
    return value.opcode == Opcode.XOR and value.operand(1).integer == MSAN_MASK


def is_shadow_load(value: Value) -> bool:
    if value.opcode != Opcode.LOAD or value.is_volatile:
        return False
    return bool(described_by_asan(value.operand(0)) or described_by_msan(value.operand(0)))


def may_be_asan_shadow(base: Value) -> bool:
    """ASan poisons and unpoisons a function's locals with plain stores."""
    if base.operator != Opcode.INT_TO_PTR and base.opcode not in (Opcode.PHI, Opcode.SELECT):
        return False
    seen, frontier = {base}, [base]
    for _ in range(_DEEPEST):
        sources = []
        for value in frontier:
            if _is_granule(value):
                return True
            operator = value.operator
            if operator in (Opcode.ADD, Opcode.OR, Opcode.PHI, Opcode.SELECT, *_CASTS):
                sources += value.operands()
            elif operator == Opcode.GEP:
                sources.append(value.operand(0))
        frontier = [value for value in dict.fromkeys(sources) if value not in seen]
        seen.update(frontier)
    return False

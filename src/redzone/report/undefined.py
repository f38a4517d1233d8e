"""Puts into words what runtime/undefined records of a failed UBSan check."""

import math
import struct
from collections.abc import Callable
from typing import Any, NamedTuple

# By clang's number for each.
_USES = (
    "load of", "store to", "reference binding to", "member access within", "member call on",
    "constructor call on", "downcast of", "downcast of", "upcast of", "cast to virtual base of",
    "_Nonnull binding to", "dynamic operation on",
)  # fmt: skip
_NONNULL_BINDING = 10
_BUILTIN_MISUSES = (
    "zero passed to __builtin_ctz",
    "zero passed to __builtin_clz",
    "a false condition passed to __builtin_assume",
)
_FLOAT = 1


class _Operand(NamedTuple):
    type: str  # with quotes
    bits: int
    is_signed: bool
    value: int | float

    def __str__(self) -> str:
        return f"{self.value:g}" if isinstance(self.value, float) else str(self.value)


class _Failure(NamedTuple):
    operands: list[_Operand]
    numbers: list[int]
    type: str
    dynamic_type: str


Description = tuple[str, str]  # the check's name, and a sentence


def describe(record: dict[str, Any]) -> Description:
    failure = _Failure(
        [*map(_operand, record.get("operands", ()))],
        [*map(int, record.get("numbers", ()))],
        record.get("type", ""),
        record.get("dynamic_type", ""),
    )
    return _HANDLERS[record["handler"]](failure)


def _operand(fields: dict[str, Any]) -> _Operand:
    bits, is_signed = min(int(fields["bits"]), 128), bool(fields["signed"])
    raw = (fields["high"] << 64 | fields["low"]) % 2**bits
    if fields["kind"] == _FLOAT:
        return _Operand(fields["type"], bits, True, _real(raw, bits, fields["type"]))
    return _Operand(fields["type"], bits, is_signed, raw - (is_signed and raw >> bits - 1 << bits))


def _real(raw: int, bits: int, type_name: str) -> float:
    if code := {16: "<e", 32: "<f", 64: "<d"}.get(bits):
        return float(struct.unpack(code, raw.to_bytes(bits // 8, "little"))[0])
    if "long double" in type_name:  # x87's has its leading 1 written out
        fraction, top = raw % 2**64 / 2**63, raw >> 64 & 0xFFFF
    else:
        fraction, top = 1 + raw % 2**112 / 2**112, raw >> 112
    exponent = (top & 0x7FFF) - 0x3FFF
    size = math.ldexp(fraction, exponent) if exponent < 1023 else math.inf
    return -size if top >> 15 else size


def _overflow(operand: _Operand, expression: str) -> Description:
    sign = "signed" if operand.is_signed else "unsigned"
    return (
        f"{sign}-integer-overflow",
        f"{sign} integer overflow: {expression} does not fit in {operand.type}",
    )


def _arithmetic(operator: str) -> Callable[[_Failure], Description]:
    return lambda f: _overflow(f.operands[0], f"{f.operands[0]} {operator} {f.operands[1]}")


def _division(failure: _Failure) -> Description:
    dividend, divisor = failure.operands
    if divisor.value:
        return _overflow(dividend, f"{dividend} / {divisor}")
    kind = "float" if isinstance(divisor.value, float) else "integer"
    return f"{kind}-divide-by-zero", f"division by zero: {dividend} / 0"


def _shift(failure: _Failure) -> Description:
    base, exponent = failure.operands
    if not 0 <= exponent.value < base.bits:
        limit = f"{base.type} allows 0 to {base.bits - 1}"
        return "shift-exponent", f"shift exponent {exponent} is out of range: {limit}"
    if base.value < 0:
        return "shift-base", f"left shift of the negative value {base}"
    return "shift-base", f"left shift overflow: {base} << {exponent} does not fit in {base.type}"


def _bad_pointer(failure: _Failure) -> Description:
    pointer, alignment, use = failure.numbers
    if not pointer:
        check = "nullability-assign" if use == _NONNULL_BINDING else "null"
        return check, f"{_USES[use]} null pointer to {failure.type}"
    if pointer % alignment:
        needs = f"{failure.type} needs a multiple of {alignment}"
        return "alignment", f"{_USES[use]} misaligned address {pointer:#x}: {needs}"
    return "object-size", f"{_USES[use]} address {pointer:#x}, with no room for {failure.type}"


def _wrong_class(failure: _Failure) -> Description:
    pointer, use = failure.numbers
    found = f"; its class is mangled as {failure.dynamic_type}" if failure.dynamic_type else ""
    return "vptr", f"{_USES[use]} address {pointer:#x}, which holds no {failure.type}{found}"


def _pointer_arithmetic(failure: _Failure) -> Description:
    base, result = failure.numbers
    if not base:
        return "pointer-overflow", f"offset {result} added to a null pointer"
    return "pointer-overflow", f"pointer arithmetic on {base:#x} overflowed to {result:#x}"


def _invalid_value(failure: _Failure) -> Description:
    (loaded,) = failure.operands
    check = "bool" if loaded.type.lower().endswith(("bool'", "bool')")) else "enum"
    return check, f"load of value {loaded}, which is not a valid {loaded.type}"


def _conversion(failure: _Failure) -> Description:
    before, after = failure.operands
    check = {
        1: "implicit-unsigned-integer-truncation",
        3: "implicit-integer-sign-change",
    }.get(failure.numbers[0], "implicit-signed-integer-truncation")
    return (
        check,
        f"implicit conversion from {before.type} to {after.type} made {before} into {after}",
    )


def _null_argument(check: str) -> Callable[[_Failure], Description]:
    return lambda f: (check, f"null pointer passed as argument {f.numbers[0]}, which must not be")


_NULL_RESULT = "null pointer returned from a function that is declared never to"

_HANDLERS: dict[str, Callable[[_Failure], Description]] = {
    "add_overflow": _arithmetic("+"),
    "sub_overflow": _arithmetic("-"),
    "mul_overflow": _arithmetic("*"),
    "negate_overflow": lambda f: _overflow(f.operands[0], f"-({f.operands[0]})"),
    "divrem_overflow": _division,
    "shift_out_of_bounds": _shift,
    "type_mismatch_v1": _bad_pointer,
    "dynamic_type_cache_miss": _wrong_class,
    "pointer_overflow": _pointer_arithmetic,
    "load_invalid_value": _invalid_value,
    "implicit_conversion": _conversion,
    "nonnull_arg": _null_argument("nonnull-attribute"),
    "nullability_arg": _null_argument("nullability-arg"),
    "nonnull_return_v1": lambda _: ("returns-nonnull-attribute", _NULL_RESULT),
    "nullability_return_v1": lambda _: ("nullability-return", _NULL_RESULT),
    "out_of_bounds": lambda f: ("bounds", f"index {f.operands[0]} out of bounds for {f.type}"),
    "local_out_of_bounds": lambda _: ("local-bounds", "access out of bounds"),
    "builtin_unreachable": lambda _: ("unreachable", "reached a point marked as unreachable"),
    "missing_return": lambda _: ("return", "reached the end of a function without a return value"),
    "invalid_builtin": lambda f: ("invalid-builtin-use", _BUILTIN_MISUSES[f.numbers[0]]),
    "vla_bound_not_positive": lambda f: (
        "vla-bound", f"the length of a variable-length array is {f.operands[0]}, and not positive"
    ),
    "float_cast_overflow": lambda f: (
        "float-cast-overflow", f"{f.operands[0]} is outside the range of {f.type}"
    ),
    "function_type_mismatch": lambda f: (
        "function", f"call of a function through a pointer of another type, {f.type}"
    ),
    "alignment_assumption": lambda f: (
        "alignment", f"address {f.numbers[0]:#x} was assumed to be a multiple of {f.numbers[1]}"
    ),
}  # fmt: skip

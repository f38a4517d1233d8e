"""Traces each check to the variable that it is about, and says whether that is read or written."""

from collections.abc import Iterator
from typing import NamedTuple

from redzone.llvm import Kind, Opcode, Value
from redzone.prune.checks import ASAN, MSAN, PURE, Check, Form, is_checked_arithmetic
from redzone.prune.shadow import described_by_msan

READ, WRITE, UNKNOWN = CLASSES = "READ", "WRITE", "UNKNOWN"

_TO_FIRST_OPERAND = {*PURE, Opcode.LOAD} - {Opcode.SELECT}
_LONGEST_TRACE = 64
_LOOK_AHEAD = 40  # instructions
_NEAREST = 12  # values


class Subject(NamedTuple):
    variable: Value
    use: str


def subjects_of(checks: list[Check]) -> list[Subject]:
    passed = {check.guard.branch: check.guard.passed.first for check in checks if check.guard}
    return [_subject(check, passed) for check in checks]


def _subject(check: Check, passed: dict[Value, Value]) -> Subject:
    call = check.call
    if check.name.endswith("_tls"):
        return Subject(call, UNKNOWN)
    if check.sanitizer == ASAN:
        return Subject(root_of(call.operand(0)), READ if "load" in check.name else WRITE)
    if check.form == Form.SERVICE:
        return Subject(root_of(call.operand(0)), READ)
    tested = check.guard.branch.condition if check.guard else None
    if check.sanitizer == MSAN:
        return _of_shadow(tested or call.operand(0))
    operands = [each for each in call.arguments()[1:] if each.kind != Kind.CONSTANT_INT]
    return _of_operation(check, operands or [tested or call], passed)


def root_of(value: Value) -> Value:
    """The local, global, parameter or result that it comes from, through fields and loads."""
    for _ in range(_LONGEST_TRACE):
        if value.operator not in _TO_FIRST_OPERAND and not is_checked_arithmetic(value):
            break
        # ASan puts a function's locals into one frame, each at its own offset.
        is_local = value.opcode == Opcode.INT_TO_PTR and _is_in_frame(value.operand(0))
        if is_local or value.operand(0).kind == Kind.CONSTANT_INT:
            break
        value = value.operand(0)
    return value


def _is_in_frame(address: Value) -> bool:
    return address.opcode == Opcode.ADD and address.operand(0).opcode != Opcode.PTR_TO_INT


def _sources(values: list[Value]) -> list[Value]:
    """These values, and the nearest that they are computed from."""
    found = [*values]
    for value in found:
        is_arithmetic = is_checked_arithmetic(value)
        if (value.opcode in PURE or is_arithmetic) and len(found) < _NEAREST:
            operands = value.arguments() if is_arithmetic else value.operands()
            found += [each for each in operands if each.kind != Kind.CONSTANT_INT]
    return found


def _of_shadow(tested: Value) -> Subject:
    """It is a read only if the shadow was loaded for one variable."""
    leaves = [value for value in _sources([tested]) if value.opcode not in PURE]
    places = [
        value.opcode == Opcode.LOAD and described_by_msan(value.operand(0)) for value in leaves
    ]
    roots = [root_of(place) for place in places if place]
    is_read = len(roots) == len(leaves) and len(set(roots)) == 1
    return Subject(roots[0] if roots else tested, READ if is_read else UNKNOWN)


def _of_operation(check: Check, operands: list[Value], passed: dict[Value, Value]) -> Subject:
    """By the first access after the check that uses what it checked."""
    checked = {each.operand(0) if _is_widened(each) else each for each in operands}
    if "load_invalid_value" in check.name:
        return Subject(root_of(operands[0]), READ)
    for access in _accesses_after(check, passed):
        is_store = access.opcode == Opcode.STORE
        pointer = access.operand(is_store)
        if not checked.isdisjoint(_sources(access.operands())):
            return Subject(root_of(pointer), WRITE if is_store else READ)
    return Subject(root_of(operands[0]), UNKNOWN)


def _is_widened(operand: Value) -> bool:
    return operand.opcode in (Opcode.PTR_TO_INT, Opcode.ZEXT, Opcode.SEXT)


def _accesses_after(check: Check, passed: dict[Value, Value]) -> Iterator[Value]:
    instruction = passed.get(check.start)
    for _ in range(_LOOK_AHEAD):
        if not instruction:
            return
        if instruction.opcode in (Opcode.LOAD, Opcode.STORE):
            yield instruction
        instruction = passed.get(instruction) or instruction.next

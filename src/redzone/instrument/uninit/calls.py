"""Hands masks across calls, and tells the runtime what unchecked code gets to see."""

from redzone.abi import uninit as abi
from redzone.abi.uninit import Errand
from redzone.instrument.uninit.callees import Callee, Exposure
from redzone.instrument.uninit.masks import Mask, returned_parts
from redzone.instrument.uninit.unit import Unit
from redzone.instrument.uninit.values import Values
from redzone.instrument.uninit.x86_64 import At, Symbol
from redzone.llvm import Function, Global, Kind, Opcode, Value

_MOST_GRANULES = 255


def pass_masks(unit: Unit, values: Values, call: Value, sent: list[Value]) -> None:
    for index, argument in enumerate(call.arguments()[: abi.UNINIT_ARGUMENTS]):
        if argument in sent and (mask := values.mask(argument)):
            test = unit.masks.testable(mask)
            operands = test, Symbol(call.callee), values.origin(argument)
            unit.assembly.when(test, Errand.PASS, (index,), operands)


def pass_copies(unit: Unit, call: Value, arguments: list[Value]) -> None:
    for index, argument in enumerate(arguments[: abi.UNINIT_ARGUMENTS]):
        if argument.type == unit.module.pointer and call.copied_type(index):
            number = unit.module.constant(unit.module.i64, index)
            unit.runtime.call(unit.builder, "uninit_pass_copy", call.callee, number, argument)


def receive_copies(unit: Unit, function: Function) -> list[tuple[Value, int]]:
    """Returns the parameters that are passed by value in memory, each with its size."""
    module, copies = unit.module, []
    for index, parameter in enumerate(function.parameters()):
        if type_ := function.copied_type(index):
            copies.append((parameter, size := module.size_of(type_)))
            if index < abi.UNINIT_ARGUMENTS:
                number, length = (module.constant(module.i64, each) for each in (index, size))
                arguments = function, number, parameter, length
                unit.runtime.call(unit.builder, "uninit_receive_copy", *arguments)
    return copies


def return_mask(unit: Unit, values: Values, value: Value) -> None:
    if not (mask := values.mask(value)):
        return
    slot, masks, type_ = unit.builder.address_of_return_address(), unit.masks, value.type
    for field, _ in enumerate(returned_parts(unit.module, type_)):
        test = masks.testable(masks.part(mask, type_, [field]) if type_.is_struct else mask)
        unit.assembly.when(test, Errand.RETURN, (field,), (test, At(slot), values.origin(value)))


def result_mask(unit: Unit, call: Value) -> Mask:
    masks, type_ = unit.masks, call.type
    parts = returned_parts(unit.module, type_)
    found = [
        masks.shaped(unit.assembly.result(field, is_last=field == len(parts) - 1), part)
        for field, part in enumerate(parts)
    ]
    if not type_.is_struct:
        return found[0]
    return masks.either(*(masks.placed(mask, type_, [field]) for field, mask in enumerate(found)))


def expose(unit: Unit, call: Value, callee: Callee, arguments: list[Value]) -> None:
    if callee.exposure == Exposure.NEVER:
        return
    pointers = {}
    for index, argument in enumerate(arguments, 1):
        pointer = argument.operand(0) if argument.opcode == Opcode.PTR_TO_INT else argument
        is_variable = pointer.opcode or pointer.kind == Kind.ARGUMENT or _is_writable(pointer)
        if (
            is_variable
            and pointer.type == unit.module.pointer
            and not call.call_has("byval", index)
        ):
            pointers[pointer] = _granules_given(call, index)
    target = call.callee if callee.exposure == Exposure.UNLESS_CHECKED else None
    listed, at_once = [*pointers], abi.UNINIT_EXPOSED_AT_ONCE
    for first in range(0, len(listed), at_once):
        some = listed[first : first + at_once]
        unused = [unit.module.zero(unit.module.i64)] * (at_once - len(some))
        unit.assembly.expose(target, [pointers[each] for each in some], [*some, *unused])


def _is_writable(constant: Value) -> bool:
    """A global is never unset itself, but may point to what is."""
    return constant.kind == Kind.GLOBAL_VARIABLE and not Global(constant).is_constant


def _granules_given(call: Value, index: int) -> int:
    """By the type of a C++ reference, or else 0. The optimiser widens what the call itself says."""
    is_direct = call.callee.kind == Kind.FUNCTION
    size = Function(call.callee).number("dereferenceable", index) if is_direct else None
    granules = -(-(size or call.call_number("dereferenceable", index)) // abi.UNINIT_GRANULE)
    return granules if granules <= _MOST_GRANULES else 0

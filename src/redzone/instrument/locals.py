"""What several modes do with locals."""

import struct

from redzone.abi.shared import LOCAL_MAGIC
from redzone.analysis.scopes import Local
from redzone.analysis.steps import Body
from redzone.llvm import Builder, Function, Location, Module, Opcode, Value
from redzone.llvm.debug import Declaration
from redzone.llvm.library import encode


def describe_local(body: Body, local: Local, name: str) -> Value:
    starts = (marker.instruction.location for marker in local.markers if marker.begins)
    declared = declaration_of(body.module, body.function, next(starts, Location(0)))
    return define_note(body.module, name, local.size, declared)


def declaration_of(module: Module, function: Function, start: Location) -> Declaration:
    """Of a local whose scope starts there. Without a line, it is that of its function."""
    if start and start.line:
        return module.describe_scope(start.scope)._replace(line=start.line)
    return module.describe(function) or Declaration("", "", 0)


def define_note(module: Module, name: str, size: int, declared: Declaration) -> Value:
    """A `struct rz_local`, for runtime/findings/locals.h."""
    names = encode(f"{name}\0{declared.function}\0{declared.file}\0")
    contents = module.data(struct.pack("<3Q", LOCAL_MAGIC, size, declared.line) + names)
    note = module.define_variable("redzone.local", contents, is_constant=True)
    note.set_alignment(8)
    return note


def covering(count: int, width: int) -> list[int]:
    """Where to put stores of `width` to cover `count` bytes. The last may overlap."""
    return [*range(0, count - width, width), count - width]


def copy_value_parameters(module: Module, function: Function) -> None:
    """A struct that is passed by value lies in the caller's frame. A copy can be guarded."""
    for index, parameter in enumerate(function.parameters()):
        if (type_ := function.copied_type(index)) and _is_indexed_or_escapes(parameter):
            builder = Builder(module).before(function.blocks()[0].first)
            copy = builder.allocate(type_, function.number("align", index + 1) or 8)
            parameter.replace_with(copy)
            builder.copy(copy, parameter, module.size_of(type_))
            copy.rename(f"{parameter.name}.copy")


def _is_indexed_or_escapes(pointer: Value) -> bool:
    for user in pointer.users():
        if user.opcode == Opcode.GEP:
            if any(i.integer is None for i in user.operands()[1:]) or _is_indexed_or_escapes(user):
                return True
        elif user.opcode != Opcode.LOAD and (
            user.opcode != Opcode.STORE or user.operand(0) == pointer
        ):
            return True
    return False

"""What several modes do with locals."""

import struct

from redzone.abi.shared import LOCAL_MAGIC
from redzone.analysis.scopes import Local
from redzone.analysis.steps import Body
from redzone.llvm import Builder, Function, Module, Opcode, Value
from redzone.llvm.library import encode


def describe_local(body: Body, local: Local, name: str) -> Value:
    """Its `struct rz_local`, for runtime/findings/locals.h."""
    module = body.module
    location = next(
        (marker.instruction.location for marker in local.markers if marker.begins), None
    )
    if location and location.line:
        function, file, _ = module.describe_scope(location.scope)
        line = location.line
    else:
        function, file, line = module.describe(body.function) or ("", "", 0)
    names = encode(f"{name}\0{function}\0{file}\0")
    contents = module.data(struct.pack("<3Q", LOCAL_MAGIC, local.size, line) + names)
    description = module.define_variable("redzone.local", contents, is_constant=True)
    description.set_alignment(8)
    return description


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

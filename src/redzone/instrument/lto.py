"""Keep the calls that the runtime checks from being expanded by the link's optimiser.

    llvm.memcpy(to, from, n)    ->    memcpy(to, from, n) nobuiltin
    strcpy(to, from)            ->    strcpy(to, from) nobuiltin

Once it has inlined across units, it may learn `n` or `from`, and make plain stores with no check.
"""

import re

from redzone import libc
from redzone.instrument.functions import keep_frame_during
from redzone.llvm import Builder, Linkage, Module, Opcode, Value

_INTRINSIC = re.compile(r"llvm\.(memcpy|memmove|memset)\.p0\.(p0\.)?i\d+")


def keep_library_calls(module: Module) -> None:
    for function in module.functions():
        if match := _INTRINSIC.fullmatch(function.name):
            for call in function.users():
                if call.operand(2).integer is None:  # any other has checks of its own
                    call_library_instead(module, call, match[1])
    for function in module.functions():
        if function.is_declaration and libc.row_for(function.name).may_report:
            for call in function.users():
                if call.opcode in (Opcode.CALL, Opcode.INVOKE) and call.callee == function:
                    call.add_to_call(module.attribute("nobuiltin"))


def call_library_instead(module: Module, intrinsic: Value, name: str) -> None:
    builder = Builder(module).before(intrinsic)
    to, source, size = intrinsic.arguments()[:3]
    if name == "memset":
        source = builder.cast(Opcode.ZEXT, source, module.i32)
    type_ = module.pointer.returned_from(module.pointer, source.type, module.i64)
    function = module.function(name) or module.add_function(name, type_, Linkage.EXTERNAL)
    call = builder.call_as(type_, function, to, source, builder.word(size))
    call.add_to_call(module.attribute("nounwind"))
    keep_frame_during(call)
    intrinsic.erase()

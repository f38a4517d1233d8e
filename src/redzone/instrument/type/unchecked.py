"""Shows the runtime each pointer that may pass between checked and unchecked code.

                                  type_call(decode); type_share(decode, in)
    out = decode(in)      ->      out = decode(in)
                                  type_share(decode, out)

Only the runtime can tell whether a callee is checked, by a signature before its code.
checkers/type/unchecked.c says what becomes of the memory.
"""

import re

from redzone import libc
from redzone.abi.shared import SIGNATURE_ROOM
from redzone.abi.type import CHECKED_SIGNATURE
from redzone.analysis.effects import is_final
from redzone.instrument.functions import changeable_functions
from redzone.instrument.runtime import Runtime
from redzone.llvm import Builder, Function, Kind, Linkage, Module, Opcode, Value

_SIGNATURE = CHECKED_SIGNATURE.to_bytes(SIGNATURE_ROOM, "little")
_CODE_ALIGNMENT = 16
# These give no memory a new type.
_KEEPS_TYPES = re.compile(
    r"llvm\.|redzone\.|__redzone_|__ubsan_|__sanitizer_|__cxa_|_Unwind_|__dynamic_cast|__kmpc_"
    r"|_ZN?K?St\d*(_Rb_tree|8__detail15_List_node)|(pthread|sem|mtx|cnd)_"
)
_CALLS = (Opcode.CALL, Opcode.INVOKE)


def track_unchecked_calls(runtime: Runtime) -> None:
    module = runtime.module
    names, builder = module.names(), Builder(module)
    functions = changeable_functions(module)
    callbacks = set(filter(_is_address_taken, functions))
    for function in functions:
        calls = [
            i for block in function.blocks() for i in block.instructions() if i.opcode in _CALLS
        ]
        for call in calls:
            if _may_be_unchecked(call.callee, names):
                _announce(runtime, builder, call)
            elif call.callee in callbacks:  # so that it knows its caller to be checked
                runtime.call(builder.before(call), "type_call", call.callee)
        if function in callbacks:
            _receive_parameters(runtime, builder, function)
        if function in callbacks or function.linkage not in (Linkage.INTERNAL, Linkage.PRIVATE):
            size = max(_CODE_ALIGNMENT, function.alignment)  # which keeps the code aligned
            function.set_prefix(module.data(_SIGNATURE.rjust(size, b"\xcc")))


def _may_be_unchecked(callee: Value, names: dict[Value, str]) -> bool:
    if callee.kind != Kind.FUNCTION:
        return not callee.is_assembly
    function = Function(callee)
    return not (is_final(function) or function.only_reads_memory or _keeps_types(names[function]))


def _keeps_types(name: str) -> bool:
    row = libc.row_for(name)
    return row.has("NOFREE") or row.has("ALLOCATOR") or bool(_KEEPS_TYPES.match(name))


def _pointers(module: Module, values: list[Value]) -> list[tuple[int, Value]]:
    """Each with the index of its attributes."""
    return [(index, each) for index, each in enumerate(values, 1) if each.type == module.pointer]


def _announce(runtime: Runtime, builder: Builder, call: Value) -> None:
    module, callee = runtime.module, call.callee
    runtime.call(builder.before(call), "type_call", callee)
    for index, pointer in _pointers(module, call.arguments()):
        is_read_only = call.call_has("byval", index) or (
            callee.kind == Kind.FUNCTION and Function(callee).has("readonly", index)
        )
        if not is_read_only and pointer != module.null:
            runtime.call(builder, "type_share", callee, pointer)
    if call.type == module.pointer and call.is_used and (after := _place_after(call)):
        runtime.call(builder.before(after, call.location), "type_share", callee, call)


def _place_after(call: Value) -> Value | None:
    """Where its result is first known, if anything can go there."""
    if call.opcode == Opcode.CALL:
        return None if call.must_be_tail_call else call.next
    block = call.block.successors()[0]
    return block.first if block.has_one_predecessor and block.first.opcode != Opcode.PHI else None


def _is_address_taken(function: Function) -> bool:
    return any(
        user.opcode not in _CALLS or function in user.arguments() for user in function.users()
    )


def _receive_parameters(runtime: Runtime, builder: Builder, function: Function) -> None:
    module = runtime.module
    pointers = [each for _, each in _pointers(module, function.parameters()) if each.is_used]
    if not pointers:
        return
    first = next(i for i in function.blocks()[0].instructions() if i.opcode != Opcode.ALLOCA)
    builder.before(first, module.location_of(function))
    caller = builder.load(module.pointer, builder.address_of_return_address())
    for pointer in pointers:
        runtime.call(builder, "type_receive", function, caller, pointer)

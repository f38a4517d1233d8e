"""Does for LDC's IR what clang's front end does for C, and ties it to our collector.

                                        __redzone_gc_called()
    p = _d_newarrayT(type, 4)     ->    p = _d_newarrayT(type, 4)

runtime/d/hooks.c says what each added call is for.
"""

import re
from collections.abc import Callable

from redzone.instrument.functions import changeable_functions, keep_frame_during
from redzone.instrument.realtime.regions import BLOCKING, NONBLOCKING
from redzone.instrument.runtime import Runtime
from redzone.llvm import Builder, Function, Module, Opcode, Value
from redzone.modes import RACE, REALTIME, Mode

_SUPPORT = "__redzone_d_v1"
# For a module that has a symbol with such a start, the file in runtime/d/race that it needs.
_ORDERED_BY = {
    "_D3std11concurrency10MessageBox": "messages",
    "_D3std12experimental9allocator": "allocator",
    "_D3std3net4curl": "curl",
}
_ALLOCATES_OR_FREES = re.compile(
    r"gc_([mcq]alloc|realloc|free)|_d_(alloc|new|array(append|cat|setlength|setcapacity|literal)"
    r"|assocarrayliteral)\w*|_aa(GetY|Keys|Values)"
)
_BIG_PIC = 2


def prepare(
    module: Module, mode: Mode, is_ignored: Callable[[Function], bool], *, has_druntime: bool
) -> None:
    if not module.has_flag("PIC Level"):  # so that no global is taken to be the program's own
        module.add_flag("PIC Level", _BIG_PIC)
    for function in changeable_functions(module):
        if function.has_string("redzone-no-instrument") or is_ignored(function):
            function.add(module.attribute("disable_sanitizer_instrumentation"))
        elif mode.mark:
            function.add(module.attribute(mode.mark))
        for ours, llvms in (("redzone-nonblocking", NONBLOCKING), ("redzone-blocking", BLOCKING)):
            if mode == REALTIME and function.has_string(ours):
                function.add(module.attribute(llvms))
    if has_druntime:
        Runtime(module).require(_SUPPORT)
    if has_druntime and mode.mark:
        _announce_calls(module, mode)
    if has_druntime and mode == RACE:
        names = [function.name for function in module.functions()]
        for start, part in _ORDERED_BY.items():
            if any(name.startswith(start) for name in names):
                Runtime(module).require(f"__redzone_d_{part}")


def _announce_calls(module: Module, mode: Mode) -> None:
    runtime, builder = Runtime(module), Builder(module)
    for function in module.functions():
        if function.is_declaration and _ALLOCATES_OR_FREES.fullmatch(function.name):
            for call in _calls_of(function):
                keep_frame_during(runtime.call(builder.before(call), "gc_called"))
    if mode == RACE and (copy := module.function("_d_array_slice_copy")):
        for call in _calls_of(copy):
            keep_frame_during(runtime.call(builder.before(call), "slice_copy", *call.arguments()))
    for hook in filter(None, map(module.function, ("__redzone_gc_called", "__redzone_slice_copy"))):
        hook.add(module.attribute("nomerge"))  # merged calls have no line to report


def _calls_of(function: Function) -> list[Value]:
    return [
        user
        for user in dict.fromkeys(function.users())
        if user.opcode in (Opcode.CALL, Opcode.INVOKE) and user.callee == function
    ]

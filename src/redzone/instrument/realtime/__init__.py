"""Realtime mode: the thread knows when it is in a nonblocking function, and libc's calls ask.

Functions are marked before the optimiser runs, so that inlining carries the marks along.
"""

from redzone.instrument import Optimise
from redzone.instrument.allocators import keep_heap_operations
from redzone.instrument.functions import changeable_functions, keep_frame_during
from redzone.instrument.options import RealtimeOptions
from redzone.instrument.realtime.names import is_named
from redzone.instrument.realtime.regions import NONBLOCKING, mark_blocking, mark_regions
from redzone.instrument.runtime import Runtime
from redzone.llvm import Function, Module


def add_checks(module: Module, optimise: Optimise, options: RealtimeOptions) -> Module:
    for function in changeable_functions(module) if options.nonblocking else ():
        if is_named(function.name, options.nonblocking):
            function.add(module.attribute(NONBLOCKING))
    keep_heap_operations(module)
    blocking = mark_blocking(Runtime(module))
    for function in _may_be_reported(module, blocking):
        function.add(module.attribute("nomerge"))  # merged calls have no line to report
    mark_regions(Runtime(module))
    module = optimise(module)

    runtime = Runtime(module)
    mark_regions(runtime)  # the pieces of coroutines
    for function in _may_be_reported(module, blocking):
        for call in function.users():
            keep_frame_during(call)
    return module


def _may_be_reported(module: Module, blocking: set[str]) -> list[Function]:
    return [
        function
        for function in module.functions()
        if not function.is_intrinsic and (function.is_declaration or function.name in blocking)
    ]

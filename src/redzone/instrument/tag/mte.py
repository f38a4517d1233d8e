"""MTE mode: the processor checks each access, so the pass only gives locals their tags."""

from redzone.analysis.escapes import Escapes
from redzone.analysis.steps import Body
from redzone.instrument import Optimise
from redzone.instrument.allocators import keep_heap_operations
from redzone.instrument.functions import checked_functions, keep_frame_during
from redzone.instrument.locals import copy_value_parameters
from redzone.instrument.runtime import Runtime
from redzone.instrument.tag import locals
from redzone.instrument.unwinding import resume_before_leaving
from redzone.llvm import Module
from redzone.modes import MTE

_MARK = MTE.mark


def add_checks(module: Module, optimise: Optimise, options: None) -> Module:
    keep_heap_operations(module)
    module = optimise(module)

    runtime, functions = Runtime(module), checked_functions(module, _MARK)
    for function in functions:
        copy_value_parameters(module, function)
        # No pointer may access everything here, so an exception must leave no tag behind.
        if locals.has_any(function):
            resume_before_leaving(module, function)
    names = module.names()
    bodies = [Body(module, function, names) for function in functions]
    escapes = Escapes(bodies)
    for body, plan in [(body, locals.plan(body, escapes)) for body in bodies]:
        for call in body.calls:
            if call.callee and call.callee.is_declaration:
                keep_frame_during(call.instruction)
        locals.tag(runtime, body, plan)
    for function in module.functions():
        function.remove(_MARK)  # or the code generator would tag them again
    return module

"""Tag mode: pointers and memory carry tags, which each access compares.

On x86-64 only the heap has tags. On AArch64 locals and globals have them too.
"""

from redzone.analysis.effects import nofree_nosync_functions
from redzone.analysis.escapes import Escapes
from redzone.analysis.steps import Body
from redzone.instrument import Optimise
from redzone.instrument.allocators import keep_heap_operations
from redzone.instrument.functions import checked_functions
from redzone.instrument.globals import Globals
from redzone.instrument.locals import copy_value_parameters
from redzone.instrument.options import TagOptions
from redzone.instrument.runtime import Runtime
from redzone.instrument.tag import checks, globals, locals
from redzone.llvm import Module
from redzone.modes import TAG

_MARK = TAG.mark


def add_checks(module: Module, optimise: Optimise, options: TagOptions) -> Module:
    keep_heap_operations(module)
    module = optimise(module)
    if options.optimised and options.optimise_checks:
        module.run_passes("function(loop-simplify)")  # gives each loop exits of its own

    runtime, names, variables = Runtime(module), module.names(), module.variables()
    functions, tags_all = checked_functions(module, _MARK), module.is_for_aarch64
    for function in functions * tags_all:
        copy_value_parameters(module, function)
    bodies = [Body(module, function, names) for function in functions]
    nofree_nosync, escapes = nofree_nosync_functions(module, bodies), Escapes(bodies)
    # Escape analysis looks into callees, so no function may change until all have been planned.
    plans = [locals.plan(body, escapes) if tags_all else None for body in bodies]
    known = Globals(module, options.unpadded_globals, "no_sanitize_hwaddress") if tags_all else None
    checker = checks.Checker(runtime, nofree_nosync, known, options)
    for body, plan in zip(bodies, plans, strict=True):
        checker.check(body, plan)
        if plan:
            locals.tag(runtime, body, plan)
    if known:
        globals.tag(runtime, variables, known)
    return module

"""Address mode: red zones around every object, and a check before every access that needs one."""

from redzone.analysis.effects import nofree_nosync_functions
from redzone.analysis.escapes import Escapes
from redzone.analysis.steps import Body
from redzone.instrument import Optimise
from redzone.instrument.address.function import instrument_function
from redzone.instrument.address.globals import pad_globals
from redzone.instrument.address.strict import markers
from redzone.instrument.address.unit import Unit
from redzone.instrument.allocators import keep_heap_operations
from redzone.instrument.functions import checked_functions
from redzone.instrument.locals import copy_value_parameters
from redzone.instrument.options import AddressOptions
from redzone.instrument.runtime import Runtime
from redzone.llvm import Module
from redzone.modes import ADDRESS

_MARK = ADDRESS.mark


def add_checks(module: Module, optimise: Optimise, options: AddressOptions) -> Module:
    keep_heap_operations(module)
    arrays = markers.mark(module, _bodies, options) if options.strict else []
    if options.strict and options.optimised:
        module = markers.optimise_marked(module, arrays, _bodies, optimise)
    else:
        module = optimise(module)
    if options.optimised and options.optimise_checks:
        module.run_passes("function(loop-simplify)")  # gives each loop a preheader

    variables = module.variables()
    for function in checked_functions(module, _MARK):
        copy_value_parameters(module, function)
    bodies = _bodies(module)
    unit = Unit(
        Runtime(module), options, nofree_nosync_functions(module, bodies), Escapes(bodies), arrays
    )
    # Escape analysis looks into callees, so no function may change until all have been planned.
    for apply in [instrument_function(unit, body) for body in bodies]:
        apply()
    markers.remove(module)
    pad_globals(unit, variables)
    unit.notes.finish()
    return module


def _bodies(module: Module) -> list[Body]:
    names = module.names()
    return [Body(module, function, names) for function in checked_functions(module, _MARK)]

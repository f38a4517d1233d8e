"""Address mode: red zones around every object, and a check before every access that needs one."""

from collections.abc import Callable

from redzone.analysis.effects import harmless_functions
from redzone.analysis.escapes import Escapes
from redzone.analysis.steps import Body
from redzone.instrument import Options
from redzone.instrument.address.abi import INTERFACE_SYMBOL, Runtime
from redzone.instrument.address.allocators import keep_heap_operations
from redzone.instrument.address.function import instrument_function
from redzone.instrument.address.globals import pad_globals
from redzone.instrument.address.locals import copy_value_parameters
from redzone.instrument.address.strict import markers
from redzone.instrument.address.unit import Unit
from redzone.llvm import Function, Module


def instrument(module: Module, optimise: Callable[[Module], Module], options: Options) -> Module:
    if module.variable(INTERFACE_SYMBOL):  # it has been through here before
        return module
    if options.checks_unmarked:
        _mark_all_if_none(module)
    keep_heap_operations(module)
    arrays = markers.mark(module, _bodies, options) if options.strict else []
    if options.strict and options.optimised:
        module = markers.optimise_around(module, arrays, _bodies, optimise)
    else:
        module = optimise(module)
    if options.optimised and options.optimise_checks:
        module.run_passes("function(loop-simplify)")  # gives each loop a preheader

    variables = module.variables()
    for function in _checked_functions(module):
        copy_value_parameters(module, function)
    bodies = _bodies(module)
    unit = Unit(
        Runtime(module), options, harmless_functions(module, bodies), Escapes(bodies), arrays
    )
    # Escape analysis looks into callees, so no function may change until all have been planned.
    for apply in [instrument_function(unit, body) for body in bodies]:
        apply()
    markers.remove(module)
    pad_globals(unit, variables)
    unit.notes.finish()
    unit.runtime.weaken_interface()
    return module


def _bodies(module: Module) -> list[Body]:
    names = module.names()
    return [Body(module, function, names) for function in _checked_functions(module)]


def _mark_all_if_none(module: Module) -> None:
    functions = [function for function in module.functions() if not function.is_declaration]
    if not any(function.has("sanitize_address") for function in functions):
        for function in functions:
            function.add(module.attribute("sanitize_address"))


def _checked_functions(module: Module) -> list[Function]:
    too_early = set(module.ifunc_resolvers())  # the loader calls them before there is a shadow
    return [
        function
        for function in module.functions()
        if not function.is_declaration
        and function.has("sanitize_address")
        and not function.has("disable_sanitizer_instrumentation")
        and not function.has("naked")
        and function not in too_early
    ]

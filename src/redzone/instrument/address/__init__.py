"""Address mode: red zones around every object, and a check before every access that needs one."""

from collections.abc import Callable
from functools import partial

from redzone.analysis.effects import nofree_nosync_functions
from redzone.analysis.escapes import Escapes
from redzone.analysis.steps import Body
from redzone.instrument import Optimise
from redzone.instrument.address.arguments import scope_arguments
from redzone.instrument.address.function import instrument_function
from redzone.instrument.address.globals import pad_globals
from redzone.instrument.address.init_order import announce_initializers
from redzone.instrument.address.pairs import check_pointer_pairs
from redzone.instrument.address.strict import markers
from redzone.instrument.address.strict.members import Members
from redzone.instrument.address.unit import Unit
from redzone.instrument.allocators import keep_heap_operations
from redzone.instrument.functions import checked_functions
from redzone.instrument.locals import copy_value_parameters
from redzone.instrument.options import AddressOptions
from redzone.instrument.runtime import Runtime
from redzone.llvm import Global, Linkage, Module
from redzone.modes import ADDRESS

_MARK = ADDRESS.mark
_POISON_COOKIE = "__asan_poison_cxx_array_cookie"


def add_checks(module: Module, optimise: Optimise, options: AddressOptions) -> Module:
    module, apply = plan_checks(module, optimise, options, ADDRESS.marker)
    apply()
    return module


def plan_checks(
    module: Module, optimise: Optimise, options: AddressOptions, marker: str
) -> tuple[Module, Callable[[], None]]:
    """The optimised module, and what adds its checks. Another pass may add to it before that."""
    keep_heap_operations(module)
    if options.checks_scopes:
        scope_arguments(module, _MARK)
    if options.checks_comparisons or options.checks_subtractions:
        check_pointer_pairs(module, _MARK, options)
    arrays = markers.mark(module, _bodies, options) if options.strict else Members(module)
    if options.strict and options.optimised:
        module = markers.optimise_marked(module, arrays, _bodies, optimise)
    else:
        module = optimise(module)
    if options.optimised and options.optimise_checks:
        module.run_passes("function(loop-simplify)")  # gives each loop a preheader

    variables = module.variables()
    for function in checked_functions(module, _MARK):
        copy_value_parameters(module, function)
    bodies = _bodies(module, skips_scalars=True)
    unit = Unit(
        Runtime(module), options, nofree_nosync_functions(module, bodies), Escapes(bodies), arrays
    )
    # Escape analysis looks into callees, so no function may change until all have been planned.
    plans = [instrument_function(unit, body) for body in bodies]
    return module, partial(_apply, unit, plans, variables, marker)


def _apply(
    unit: Unit, plans: list[Callable[[], None]], variables: list[Global], marker: str
) -> None:
    module, options = unit.module, unit.options
    for apply in plans:
        apply()
    markers.remove(module)
    padded = pad_globals(unit, variables, marker)
    dynamic = [padded[variable] for variable in unit.dynamic_globals]
    announce_initializers(unit.runtime, [(each.start, each.size) for each in dynamic])
    if options.poisons_any_cookie and (poison := module.function(_POISON_COOKIE)):
        poison.rename("__redzone_poison_any_cookie")
        poison.set_linkage(Linkage.EXTERNAL_WEAK)
    unit.notes.finish()


def _bodies(module: Module, *, skips_scalars: bool = False) -> list[Body]:
    names, functions = module.names(), checked_functions(module, _MARK)
    return [Body(module, each, names, skips_scalars=skips_scalars) for each in functions]

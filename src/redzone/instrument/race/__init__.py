"""Race mode: a test before every access that another thread could see, and atomics that order."""

from redzone.analysis.effects import nofree_nosync_functions
from redzone.analysis.escapes import Escapes
from redzone.analysis.steps import Body
from redzone.instrument import Optimise
from redzone.instrument.contexts import keep_context
from redzone.instrument.functions import changeable_functions, checked_functions
from redzone.instrument.options import RaceOptions
from redzone.instrument.race import atomics
from redzone.instrument.race.function import instrument_function
from redzone.instrument.race.unit import Unit
from redzone.instrument.runtime import Runtime
from redzone.llvm import Module
from redzone.modes import RACE

_MARK = RACE.mark


def add_checks(module: Module, optimise: Optimise, options: RaceOptions) -> Module:
    module = optimise(module)
    if options.optimised and options.optimise_checks:
        module.run_passes("function(loop-simplify)")  # gives each loop a preheader

    names, checked = module.names(), set(checked_functions(module, _MARK))
    bodies = [Body(module, function, names) for function in changeable_functions(module)]
    unit = Unit(Runtime(module), options, nofree_nosync_functions(module, bodies), Escapes(bodies))
    # Escape analysis looks into callees, so no function may change until all have been planned.
    accessing = [body for body in bodies if body.function in checked and options.checks_accesses]
    for apply in [instrument_function(unit, body) for body in accessing]:
        apply()
    for body in bodies:
        if body.calls or body.library_copies or body.atomics:
            keep_context(unit.runtime, body)
        # What an unchecked function orders would otherwise look like races in the checked ones.
        atomics.instrument(
            unit, body, is_checked=body.function in checked and options.checks_atomics
        )
    return module

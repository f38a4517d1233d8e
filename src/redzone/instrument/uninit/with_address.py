"""Mode address+uninit. Each pass decides on the program's code, and sees none of the other's."""

from redzone.instrument import Optimise, address
from redzone.instrument.options import AddressOptions
from redzone.instrument.uninit.function import instrument_functions
from redzone.instrument.uninit.unset import UnsetLocals
from redzone.llvm import Builder, Function, Module
from redzone.modes import ADDRESS_AND_UNINIT


def add_checks(module: Module, optimise: Optimise, options: AddressOptions) -> Module:
    unset = UnsetLocals()
    module, apply = address.plan_checks(
        module, lambda marked: unset.optimise(marked, optimise), options, ADDRESS_AND_UNINIT.marker
    )
    # First, so that an unset pointer is reported as that, and not as a wild one.
    added = instrument_functions(module, unset, is_optimised=options.optimised)
    apply()
    builder = Builder(module)
    for local in added:  # a function with a frame has a new entry block
        if (first := Function(local.block.function).blocks()[0].first).block != local.block:
            builder.before(first).move_here(local)
    return module

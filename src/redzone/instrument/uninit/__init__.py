"""Uninit mode: follow unset bits from memory through registers, to where they decide something.

    unset.py      before the optimiser, gives each local contents that it cannot fold away
    flow.py       finds the values that may be unset, and whose masks something needs
    certainty.py  finds the loads that can be checked at once, as their use is sure
    masks.py      computes a mask from those of the operands
    memory.py     loads, stores, fills and copies the shadow
    callees.py    says what a call does with its arguments
    function.py   puts those together

runtime/checkers/uninit/shadow.h explains the shadow, and errands.h the masks.
"""

from redzone.instrument import Optimise
from redzone.instrument.allocators import keep_heap_operations
from redzone.instrument.options import UninitOptions
from redzone.instrument.uninit.function import instrument_functions
from redzone.instrument.uninit.unset import UnsetLocals
from redzone.llvm import Module


def add_checks(module: Module, optimise: Optimise, options: UninitOptions) -> Module:
    keep_heap_operations(module)
    unset = UnsetLocals()
    module = unset.optimise(module, optimise)
    instrument_functions(module, unset, is_optimised=options.optimised)
    return module

"""What the steps of the pass share while they work on one module."""

from functools import cached_property

from redzone.abi.address import MEMBER_NUMBER_BITS
from redzone.analysis.escapes import Escapes
from redzone.instrument.address import aarch64, x86_64
from redzone.instrument.address.init_order import dynamic_globals
from redzone.instrument.address.notes import Notes, Variable
from redzone.instrument.address.poisoning import Poisoning
from redzone.instrument.address.strict.members import Members
from redzone.instrument.globals import Globals
from redzone.instrument.options import AddressOptions
from redzone.instrument.runtime import Runtime
from redzone.llvm import Builder, Function, Value


class Unit:
    def __init__(
        self,
        runtime: Runtime,
        options: AddressOptions,
        nofree_nosync: set[Function],
        escapes: Escapes,
        arrays: Members,
    ) -> None:
        self.module = module = runtime.module
        self.runtime = runtime
        self.options = options
        self.nofree_nosync = nofree_nosync
        self.escapes = escapes
        self.arrays = arrays
        self.globals = Globals(
            module,
            options.unpadded_globals,
            "no_sanitize_address",
            has_list=options.has_ignore_list,
        )
        self.dynamic_globals = dict.fromkeys(dynamic_globals(module, self.globals))
        self.poisoning = Poisoning(module, nofree_nosync)
        self.builder = Builder(module)
        self.notes = Notes(module)
        machine = aarch64 if module.is_for_aarch64 else x86_64
        self.assembly: aarch64.Assembly | x86_64.Assembly = machine.Assembly(
            self.builder, self.notes.symbol
        )

    @cached_property
    def member_tables(self) -> tuple[int, Value]:
        """By number: the arrays' notes, and their limits, shifted as a packed offset is."""
        module, arrays = self.module, self.arrays.arrays
        notes = self.notes.variables([Variable(0, each.size, each.name, 0) for each in arrays])
        limits = [module.constant(module.i64, each.limit << MEMBER_NUMBER_BITS) for each in arrays]
        table = module.array(module.i64, limits)
        return notes, module.define_variable("redzone.limits", table, is_constant=True)

"""What the steps of the pass share while they work on one module."""

from functools import cache, cached_property

from redzone.abi.uninit import UNINIT_ARGUMENTS
from redzone.instrument.runtime import Runtime
from redzone.instrument.uninit.callees import describe_callee
from redzone.instrument.uninit.masks import Masks
from redzone.instrument.uninit.memory import Memory
from redzone.instrument.uninit.unset import BOOL, UnsetLocals
from redzone.instrument.uninit.x86_64 import Assembly
from redzone.llvm import Builder, Global, Module, Value


class Unit:
    def __init__(self, module: Module, unset: UnsetLocals, *, is_optimised: bool) -> None:
        self.module = module
        self.unset = unset
        self.is_optimised = is_optimised
        self.names = module.names()
        self.unchecked = module.metadata_kind("nosanitize")
        self.bools = module.metadata_kind(BOOL)
        self.builder = Builder(module)
        self.runtime = Runtime(module)
        self.assembly = Assembly(self.builder, is_optimised=is_optimised)
        self.masks = Masks(self.builder, self.assembly)
        self.memory = Memory(self.runtime, self.masks)
        self.callee = cache(lambda callee: describe_callee(callee, self.names.get(callee, "")))
        self.text = cache(lambda text: module.define_text("redzone.via", text))

    def is_programs(self, access: Value, pointer: Value) -> bool:
        """Other address spaces are relative to a segment register, which we cannot see."""
        return pointer.type == self.module.pointer and not access.metadata(self.unchecked)

    def speaks_for_itself(self, value: Value) -> bool:
        """See checkers/uninit/pointers.h. Unoptimised code has masks, which know more."""
        return self.is_optimised and value.type == self.module.pointer

    @cached_property
    def no_masks(self) -> Global:
        """Those of a call whose arguments are all set."""
        zeros = self.module.zero(self.module.i64.array_of(UNINIT_ARGUMENTS))
        return self.module.define_variable("redzone.masks", zeros, is_constant=True)

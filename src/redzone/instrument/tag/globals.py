"""Gives each global a tag, which is part of its symbol's address.

    @table = global [10 x i32]    ->    @padded = private global <{ [10 x i32], [24 x i8] }>
                                        @table = alias [10 x i32], @padded + (tag << 56)

instrument/globals.py says which are left alone.
"""

import zlib

from redzone.abi.tags import TAG_GRANULE, TAG_SHIFT_AARCH64
from redzone.instrument.globals import Globals
from redzone.instrument.runtime import Runtime
from redzone.llvm import Global, Module, Value

_TAGS = 127  # GNU ld turns a movk of a negative address into an invalid instruction


def tag(runtime: Runtime, variables: list[Global], known: Globals) -> None:
    module = runtime.module
    chosen = [each for each in variables if known.can_pad(each) and not each.thread_local_mode]
    # The same in every build, and different for neighbours.
    first = zlib.crc32(ascii([variable.name for variable in chosen]).encode())
    if entries := [_tag(module, each, 1 + n % _TAGS) for n, each in enumerate(chosen, first)]:
        listed = module.array(entries[0].type, entries)
        table = module.define_variable("redzone.globals", listed, is_constant=True)
        runtime.call_when_loaded("tag_globals", table, module.constant(module.i64, len(entries)))


def _tag(module: Module, variable: Global, number: int) -> Value:
    """Returns its `struct rz_tagged_global`."""
    name, type_ = variable.name, variable.value_type
    size = module.size_of(type_)
    padding = module.zero(module.i8.array_of(-size % TAG_GRANULE + TAG_GRANULE))
    contents = module.struct(variable.initializer, padding, is_packed=True)
    padded = module.define_variable(
        f"redzone.padded.{name}", contents, is_constant=variable.is_constant
    )
    padded.set_alignment(max(TAG_GRANULE, module.alignment_of(variable)))
    padded.set_section(variable.section)
    module.move_debug_info(variable, padded, 0)
    variable.rename("")
    tagged = module.address_in(padded, number << TAG_SHIFT_AARCH64)
    alias = module.add_alias(name, type_, tagged, variable.linkage)
    alias.set_visibility(variable.visibility)
    variable.replace_with(alias)
    variable.delete()
    return module.struct(tagged, module.constant(module.i64, size))

"""Put red zones on both sides of each global, and register them when the module is loaded.

    @table = global [10 x i32]    ->    @padded = private global <{ zone, [10 x i32], zone }>
                                        @table = alias [10 x i32], @padded + 32

instrument/globals.py says which are left alone.
"""

from redzone.instrument.address.notes import Variable
from redzone.instrument.address.shadow import red_zone_for, round_up
from redzone.instrument.address.unit import Unit
from redzone.llvm import Function, Global, Linkage, Value, Visibility
from redzone.modes import ADDRESS

_LARGEST_ZONE = 256 * 1024


def describe_global(unit: Unit, variable: Global, offset: int) -> Variable:
    module = unit.module
    name = variable.name.removeprefix("__const.")
    is_literal = name.startswith((".str", "str.", "__func__", "__PRETTY")) or name == "str"
    place = unit.notes.declaration(module.describe(variable))
    return Variable(offset, module.size_of(variable.value_type), "" if is_literal else name, place)


def pad_globals(unit: Unit, variables: list[Global]) -> None:
    paddable = [*filter(unit.globals.can_pad, variables)]
    thread_locals = [variable for variable in paddable if variable.thread_local_mode]
    others = [variable for variable in paddable if not variable.thread_local_mode]
    _register(
        unit, [_pad(unit, variable) for variable in thread_locals + others], len(thread_locals)
    )


def _pad(unit: Unit, variable: Global) -> Value:
    """Returns its `struct rz_global`."""
    module, name, type_ = unit.module, variable.name, variable.value_type
    size, alignment = module.size_of(type_), max(16, module.alignment_of(variable))
    left = round_up(red_zone_for(size), alignment)
    total = round_up(left + size + max(red_zone_for(size), min(size // 4, _LARGEST_ZONE)), 16)
    note = unit.notes.variable(describe_global(unit, variable, left))

    zones = [module.zero(module.i8.array_of(width)) for width in (left, total - left - size)]
    contents = module.struct(zones[0], variable.initializer, zones[1], is_packed=True)
    padded = module.define_variable(
        f"redzone.padded.{name}", contents, is_constant=variable.is_constant
    )
    padded.set_alignment(alignment)
    padded.set_section(variable.section)
    padded.set_thread_local_mode(variable.thread_local_mode)
    module.move_debug_info(variable, padded, left)

    def alias(alias_name: str, linkage: int) -> Global:
        new = module.add_alias(alias_name, type_, module.address_in(padded, left), linkage)
        new.set_thread_local_mode(variable.thread_local_mode)
        return new

    variable.rename("")
    named = alias(name, variable.linkage)
    named.set_visibility(variable.visibility)
    is_exported = variable.linkage == Linkage.EXTERNAL and variable.visibility == Visibility.DEFAULT
    # A program's own definitions are final. A private name says so, which the C API cannot.
    is_final = not unit.globals.is_interposable(variable)
    variable.replace_with(
        alias(f"redzone.own.{name}", Linkage.PRIVATE) if is_exported and is_final else named
    )
    variable.delete()

    is_thread_local = bool(padded.thread_local_mode)
    return module.struct(
        _address_function(unit, padded) if is_thread_local else padded,
        named if not is_final and not is_thread_local else module.null,
        module.constant(module.i64, total),
        module.address_in(unit.notes.symbol, note),
    )


def _address_function(unit: Unit, thread_local: Global) -> Function:
    module = unit.module
    type_ = module.pointer.returned_from()
    function = module.add_function("redzone.address", type_, Linkage.INTERNAL)
    function.add(module.attribute("nounwind"))
    unit.builder.at_end(module.add_block(function))
    unit.builder.return_(unit.builder.intrinsic("llvm.threadlocal.address", thread_local))
    return function


def _register(unit: Unit, entries: list[Value], thread_local_count: int) -> None:
    module = unit.module
    table: Value = module.null
    if entries:
        table = module.define_variable(
            "redzone.globals", module.array(entries[0].type, entries), is_constant=True
        )
    counts = (module.constant(module.i32, count) for count in (len(entries), thread_local_count))
    interface = module.declare_variable(ADDRESS.marker, module.i8, Linkage.EXTERNAL)
    description = module.define_variable(
        "redzone.module", module.struct(module.null, table, *counts, interface), is_constant=False
    )
    unit.runtime.call_when_loaded("register", description)
    unit.runtime.call_when_unloaded("unregister", description)

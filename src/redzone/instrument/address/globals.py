"""Put red zones on both sides of each global, and register them when the module is loaded.

    @table = global [10 x i32]    ->    @padded = private global <{ zone, [10 x i32], zone }>
                                        @table = alias [10 x i32], @padded + 32

An inline variable or a template's static stays in its comdat, which also takes the code that
registers it. So if the linker prefers an unchecked object's copy, nothing poisons its neighbours.

instrument/globals.py says which are left alone.
"""

from typing import NamedTuple

from redzone.instrument.address.notes import Variable
from redzone.instrument.address.shadow import red_zone_for, round_up
from redzone.instrument.address.unit import Unit
from redzone.llvm import Function, Global, Linkage, Value, Visibility

_LARGEST_ZONE = 256 * 1024


class Padded(NamedTuple):
    symbol: Global  # the alias that has its name
    start: Value  # of this module's copy, whichever the name resolves to
    size: int
    descriptor: Value  # its `struct rz_global`


def describe_global(unit: Unit, variable: Global, offset: int) -> Variable:
    module = unit.module
    name = variable.name.removeprefix("__const.")
    if name.startswith("_Z"):  # the optimiser numbers the pieces of one that it splits
        name = name.partition(".")[0]
    is_literal = name.startswith((".str", "str.", "__func__", "__PRETTY")) or name == "str"
    place = unit.notes.declaration(module.describe(variable))
    return Variable(offset, module.size_of(variable.value_type), "" if is_literal else name, place)


def pad_globals(unit: Unit, variables: list[Global], marker: str) -> dict[Global, Padded]:
    """Returns what has become of those that are in no comdat."""
    module = unit.module
    paddable = sorted(
        filter(unit.globals.can_pad, variables), key=lambda each: not each.thread_local_mode
    )
    merged = [*filter(unit.globals.can_pad_in_comdat, variables)]
    padded = {variable: _pad(unit, variable) for variable in paddable}
    interface = module.declare_variable(marker, module.i8, Linkage.EXTERNAL)
    tables: dict[Global | None, Global] = {None: _table(unit, [*padded.values()], interface)}
    for variable in merged:
        one = _pad(unit, variable)
        tables[one.symbol] = _table(unit, [one], module.null, module.comdat(one.symbol.name))
    for listed, name in (("llvm.global_ctors", "register"), ("llvm.global_dtors", "unregister")):
        module.append_to(
            listed, *(unit.runtime.structor(name, table, key=key) for key, table in tables.items())
        )
    return padded


def _pad(unit: Unit, variable: Global) -> Padded:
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
    padded.set_comdat(variable.comdat)
    padded.set_thread_local_mode(variable.thread_local_mode)
    module.move_debug_info(variable, padded, left)

    def alias(alias_name: str, linkage: int) -> Global:
        new = module.add_alias(alias_name, type_, module.address_in(padded, left), linkage)
        new.set_thread_local_mode(variable.thread_local_mode)
        return new

    variable.rename("")
    # The link's optimiser may look through an ODR alias, to a copy that the linker has not chosen.
    named = alias(name, Linkage.WEAK if variable.has_comdat else variable.linkage)
    named.set_visibility(variable.visibility)
    is_exported = variable.linkage == Linkage.EXTERNAL and variable.visibility == Visibility.DEFAULT
    # A program's own definitions are final. A private name says so, which the C API cannot.
    is_final = not unit.globals.is_interposable(variable)
    variable.replace_with(
        alias(f"redzone.own.{name}", Linkage.PRIVATE) if is_exported and is_final else named
    )
    variable.delete()

    is_thread_local = bool(padded.thread_local_mode)
    descriptor = module.struct(
        _address_function(unit, padded) if is_thread_local else padded,
        named if not is_final and not is_thread_local else module.null,
        module.constant(module.i64, total),
        module.address_in(unit.notes.symbol, note),
    )
    return Padded(named, module.address_in(padded, left), size, descriptor)


def _address_function(unit: Unit, thread_local: Global) -> Function:
    module = unit.module
    type_ = module.pointer.returned_from()
    function = module.add_function("redzone.address", type_, Linkage.INTERNAL)
    function.add(module.attribute("nounwind"))
    function.set_comdat(thread_local.comdat)
    unit.builder.at_end(module.add_block(function))
    unit.builder.return_(unit.builder.intrinsic("llvm.threadlocal.address", thread_local))
    return function


def _table(unit: Unit, padded: list[Padded], interface: Value, comdat: int = 0) -> Global:
    """Their `struct rz_global_table`. The thread-local ones come first."""
    module, entries = unit.module, [each.descriptor for each in padded]
    descriptors: Value = module.null
    if entries:
        contents = module.array(entries[0].type, entries)
        descriptors = array = module.define_variable("redzone.globals", contents, is_constant=True)
        array.set_comdat(comdat)
    thread_locals = sum(bool(each.symbol.thread_local_mode) for each in padded)
    counts = (module.constant(module.i32, count) for count in (len(entries), thread_locals))
    table = module.define_variable(
        "redzone.module",
        module.struct(module.null, descriptors, *counts, interface),
        is_constant=False,
    )
    table.set_comdat(comdat)
    return table

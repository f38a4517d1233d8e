"""Tells the runtime the types of a module's globals as it is loaded."""

from typing import NamedTuple

from redzone.instrument.runtime import Runtime
from redzone.instrument.type.layouts import Layout, Layouts
from redzone.instrument.type.tables import Tables
from redzone.instrument.type.tags import Tags
from redzone.llvm import Global, Linkage, Module, Type

_OF_THE_COMPILER = ("_ZT", "_ZG", "__", ".", "llvm.")
_ONE_DEFINITION = (Linkage.LINK_ONCE_ODR, Linkage.WEAK_ODR)


class Variable(NamedTuple):
    name: str
    size: int
    layout: Layout


def describe(module: Module, tags: Tags, layouts: Layouts) -> list[Variable]:
    """Before the optimiser, which may change their types."""
    # The front end has the exact type of each that is no array.
    nodes = {entry.operand(0): entry.operand(1) for entry in module.named("llvm.tysan.globals")}
    zero = module.zero(module.i64)
    variables = []
    for variable in filter(_has_known_type, module.variables()):
        type_ = variable.value_type
        if variable not in nodes and not _may_be_array(type_):
            continue  # it is marked no_sanitize, or may hold any type
        layout = layouts.of(type_)
        if layout and variable in nodes and not type_.is_struct:
            tag = tags.of_node(nodes[variable], nodes[variable], zero, type_)
            layout = tag and Layout(layout.size, ((0, tag),))
        if layout:
            variables.append(Variable(variable.name, module.size_of(type_), layout))
    return variables


def _may_be_array(type_: Type) -> bool:
    """One whose initialiser ends in zeros has the type of a struct with no name."""
    return type_.is_array or (type_.is_struct and type_.is_literal)


def _has_known_type(variable: Global) -> bool:
    is_own = variable.linkage in (Linkage.EXTERNAL, Linkage.INTERNAL) and not variable.has_comdat
    return (
        (is_own or variable.linkage in _ONE_DEFINITION)
        and not variable.is_declaration
        and not variable.thread_local_mode
        and not variable.section
        and not variable.name.startswith(_OF_THE_COMPILER)
    )


def register(runtime: Runtime, tables: Tables, variables: list[Variable]) -> None:
    module = runtime.module
    entries = [
        module.struct(variable, module.constant(module.i64, size), tables.layout(layout))
        for name, size, layout in variables
        if (variable := module.variable(name))
        and variable.type == module.pointer
        and module.size_of(variable.value_type) == size
    ]
    if entries:
        listed = module.array(entries[0].type, entries)
        table = module.define_variable("redzone.type.globals", listed, is_constant=True)
        runtime.call_when_loaded("type_globals", table, module.constant(module.i64, len(entries)))

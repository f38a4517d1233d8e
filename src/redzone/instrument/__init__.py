"""The passes. Each mode has one that runs before LLVM's optimiser and one that runs after it."""

from collections.abc import Callable
from importlib import import_module
from typing import Protocol, cast

from redzone.instrument.functions import mark_all_if_none
from redzone.instrument.options import PassOptions
from redzone.instrument.own_code import mark_own_functions
from redzone.instrument.runtime import Runtime
from redzone.llvm import Linkage, Module, Visibility
from redzone.modes import Mode

Optimise = Callable[[Module], Module]


class Passes(Protocol):
    def add_checks(self, module: Module, optimise: Optimise, options: PassOptions) -> Module:
        """Around a run of `optimise`, which may return another module."""


def passes_for(mode: Mode) -> Passes:
    return cast("Passes", import_module(mode.passes))


def instrument(
    mode: Mode,
    module: Module,
    optimise: Optimise,
    options: PassOptions,
    *,
    checks_unmarked: bool = False,
    system_folders: tuple[str, ...] = (),
) -> Module:
    """Optimise and check a module, and record its mode for the link.

    `options` is the record of the mode's pass. `checks_unmarked` is for IR that no front end has
    marked for a sanitizer. Headers in `system_folders` are not the program's own code.
    """
    if not mode.passes:
        module = optimise(module)
        if mode.heap:
            mark_own_functions(module, system_folders)
        return _with_marker(module, mode)
    passes = passes_for(mode)
    if mode.is_clangs:
        return _with_marker(passes.add_checks(module, optimise, options), mode)
    if module.variable(mode.marker):  # it has been through here before
        return module
    for mark in mode.mark.split() if checks_unmarked else ():
        mark_all_if_none(module, mark)
    module = passes.add_checks(module, optimise, options)
    if mode.heap:
        mark_own_functions(module, system_folders, marks_others=mode.marks_headers)
    runtime = Runtime(module)
    runtime.require(mode.marker)
    runtime.weaken(mode)
    return module


def _with_marker(module: Module, mode: Mode) -> Module:
    """It is a definition, so that plain clang can link the object too."""
    if not module.variable(mode.marker):
        byte, linkage = module.constant(module.i8, 0), Linkage.WEAK_ODR
        marker = module.define_variable(mode.marker, byte, is_constant=True, linkage=linkage)
        marker.set_visibility(Visibility.HIDDEN)
    return module

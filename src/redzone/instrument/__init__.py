"""The passes. Each mode has one that runs before LLVM's optimiser and one that runs after it."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from redzone.instrument.functions import mark_all_if_none
from redzone.instrument.interface import interface_of
from redzone.instrument.own_code import mark_own_functions
from redzone.instrument.runtime import Runtime
from redzone.llvm import Linkage, Module, Visibility
from redzone.modes import Mode

Optimise = Callable[[Module], Module]


class Options(NamedTuple):
    strict: bool = False
    optimised: bool = True  # whether the program is, so that its loops are worth looking at
    optimise_checks: bool = True
    keeps_pointer_checks: bool = False  # the user asked for UBSan's, which --strict also uses
    unpadded_globals: tuple[str, ...] = ()  # globs
    checks_unmarked: bool = False  # for IR that no front end has marked for a sanitizer
    policy: str = "sound"  # for pruning clang's own checks
    is_cxx: bool = False
    relaxed_aliasing: bool = False  # -fno-strict-aliasing
    nonblocking: tuple[str, ...] = ()  # globs for more functions that must not block
    system_folders: tuple[str, ...] = ()  # whose headers are not the program's own code


class Passes(Protocol):
    def add_checks(self, module: Module, optimise: Optimise, options: Options) -> Module:
        """Around a run of `optimise`, which may return another module."""


def passes_for(mode: Mode) -> Passes:
    return cast("Passes", import_module(mode.passes))


def instrument(mode: Mode, module: Module, optimise: Optimise, options: Options) -> Module:
    """Optimise and check a module, and record its mode for the link."""
    if not mode.passes:
        module = optimise(module)
        if mode.heap:
            mark_own_functions(module, options.system_folders)
        return _with_marker(module, mode)
    passes = passes_for(mode)
    if mode.is_clangs:
        return _with_marker(passes.add_checks(module, optimise, options), mode)
    if module.variable(mode.marker):  # it has been through here before
        return module
    if mode.mark and options.checks_unmarked:
        mark_all_if_none(module, mode.mark)
    module = passes.add_checks(module, optimise, options)
    if mode.heap:
        mark_own_functions(module, options.system_folders)
    runtime = Runtime(module)
    runtime.require(mode.marker)
    runtime.weaken(interface_of(mode))
    return module


def _with_marker(module: Module, mode: Mode) -> Module:
    """It is a definition, so that plain clang can link the object too."""
    if not module.variable(mode.marker):
        byte, linkage = module.constant(module.i8, 0), Linkage.WEAK_ODR
        marker = module.define_variable(mode.marker, byte, is_constant=True, linkage=linkage)
        marker.set_visibility(Visibility.HIDDEN)
    return module

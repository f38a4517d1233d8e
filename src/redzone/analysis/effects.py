"""Finds the functions that cannot make valid memory invalid, so that checks outlive their calls.

A function is `nofree` and `nosync` if it does not synchronise and calls only such functions. That
is inferred for those defined in the module, and known for a few of libc's.
"""

import re

from redzone import libc
from redzone.analysis.steps import Body, Call, Synchronisation
from redzone.llvm import Function, Linkage, Module

_CLANGS_CHECK = re.compile(
    r"__ubsan_handle_\w+|__asan_((report_)?(exp_)?(load|store)(\d+|_n|N)(_noabort)?|mem(cpy|move|set))"
)

# The linker may put another definition in place of one with any other linkage.
_FINAL = {
    Linkage.EXTERNAL,
    Linkage.INTERNAL,
    Linkage.PRIVATE,
    Linkage.LINK_ONCE_ODR,
    Linkage.WEAK_ODR,
}


def is_final(function: Function) -> bool:
    return not function.is_declaration and function.linkage in _FINAL


def nofree_nosync_functions(module: Module, bodies: list[Body]) -> set[Function]:
    nofree_nosync = {
        function
        for function in module.functions()
        if function.is_declaration
        and (function.only_reads_memory or _is_known_nofree(function.name))
    }
    # Assume the best of each definition, then spread the blame from callee to caller.
    nofree_nosync.update(body.function for body in bodies if is_final(body.function))
    callers: dict[Function, list[Function]] = {}
    disproved = []
    for body in bodies:
        for step in _steps_that_can_return(body):
            if isinstance(step, Call) and step.callee in nofree_nosync:
                callers.setdefault(step.callee, []).append(body.function)
            elif isinstance(step, Call | Synchronisation):
                disproved.append(body.function)
                break
    while disproved:
        if (function := disproved.pop()) in nofree_nosync:
            nofree_nosync.remove(function)
            disproved += callers.get(function, [])
    return nofree_nosync


def _is_known_nofree(name: str) -> bool:
    return libc.row_for(name).has("NOFREE") or bool(_CLANGS_CHECK.fullmatch(name))


def _steps_that_can_return(body: Body) -> list[object]:
    """Leaves out the paths that end the program, such as those of failed assertions."""
    return [
        step
        for steps in body.steps
        if not (steps and isinstance(steps[-1], Call) and _cannot_return(steps[-1].callee))
        for step in steps
    ]


def _cannot_return(callee: Function) -> bool:
    return bool(callee) and callee.has("noreturn") and ends_program(callee.name)


def ends_program(name: str) -> bool:
    return name == "llvm.trap" or libc.row_for(name).has("ENDS_PROGRAM")

"""Finds the functions that cannot make valid memory invalid, so that checks outlive their calls.

A function is harmless if it does not synchronise and calls only harmless functions. That is
inferred for those defined in the module, and known for a few of libc's.
"""

import re

from redzone.analysis.steps import Body, Call, Synchronisation
from redzone.llvm import Function, Linkage, Module

_HARMLESS_LIBRARY_FUNCTION = re.compile(
    r"""(__)?(mem(cpy|move|set|cmp|chr|rchr)|bcmp|st[rp]n?(len|cpy|cat|cmp|casecmp)|strr?chr
       |strc?spn|strto(l|ll|ul|ull|d)|v?sn?printf)(_chk)?
       |malloc|calloc|strn?dup|_Zn[wa]m|__errno_location|__ubsan_handle_\w+
       |__asan_((report_)?(exp_)?(load|store)(\d+|_n|N)(_noabort)?|mem(cpy|move|set))
       |(a?(sin|cos|tan)h?|atan2|sqrt|cbrt|exp2?|log(2|10)?|pow|fmod|floor|ceil|round|ldexp)f?""",
    re.VERBOSE,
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


def harmless_functions(module: Module, bodies: list[Body]) -> set[Function]:
    harmless = {
        function
        for function in module.functions()
        if function.is_declaration
        and (function.only_reads_memory or _HARMLESS_LIBRARY_FUNCTION.fullmatch(function.name))
    }
    # Assume the best of each definition, then spread the blame from callee to caller.
    harmless.update(body.function for body in bodies if is_final(body.function))
    callers: dict[Function, list[Function]] = {}
    harmful = []
    for body in bodies:
        for step in _steps_that_can_return(body):
            if isinstance(step, Call) and step.callee in harmless:
                callers.setdefault(step.callee, []).append(body.function)
            elif isinstance(step, Call | Synchronisation):
                harmful.append(body.function)
                break
    while harmful:
        if (function := harmful.pop()) in harmless:
            harmless.remove(function)
            harmful += callers.get(function, [])
    return harmless


def _steps_that_can_return(body: Body) -> list[object]:
    """Leaves out the paths that end the program, such as those of failed assertions."""
    return [
        step
        for steps in body.steps
        if not (steps and isinstance(steps[-1], Call) and _ends_program(steps[-1].callee))
        for step in steps
    ]


def _ends_program(callee: Function) -> bool:
    return bool(callee) and callee.has("noreturn") and callee.name in PROGRAM_ENDS


PROGRAM_ENDS = {"abort", "exit", "_exit", "_Exit", "__assert_fail", "__stack_chk_fail", "llvm.trap"}

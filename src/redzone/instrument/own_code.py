"""Mark the functions that are the program's own, so that an allocation's stack can reach one.

    define void @parse() {...}      ->      define void @parse() prefix [16 x i8] c"MARK" {...}

The runtime looks for the mark before a function's first instruction, in process/unwind_rules.c.
Unlike a table, it goes wherever the linker puts the function, and costs nothing at start-up.
"""

import os
import re

from redzone.abi.shared import HEADER_CODE_MARK, OWN_CODE_MARK, OWN_CODE_MARK_SIZE, SIGNATURE_ROOM
from redzone.instrument.functions import changeable_functions
from redzone.llvm import Function, Module

_PADDING = b"\xcc"
_GREATEST_ALIGNMENT = 64  # that is worth keeping by a longer mark

# For want of debug information: the namespaces of the C++ and D libraries.
_LIBRARY_NAME = re.compile(r"_ZZ?N?[rVKRO]*(S[tabsiod]|9__gnu_cxx)|_D(4core|3std|6object)")


def mark_own_functions(
    module: Module, system_folders: tuple[str, ...], *, marks_others: bool = False
) -> None:
    """`marks_others` gives the functions of libraries' headers a mark of their own."""
    for function in changeable_functions(module):
        # A program may copy or measure the code of a section that it names.
        can_move = not function.section and function.alignment <= _GREATEST_ALIGNMENT
        prefix = function.prefix
        if not can_move or prefix is None:
            continue
        is_own = _is_own(module, function, system_folders)
        if is_own or marks_others:
            mark = (HEADER_CODE_MARK, OWN_CODE_MARK)[is_own].to_bytes(OWN_CODE_MARK_SIZE, "little")
            marked = mark + prefix[-SIGNATURE_ROOM:].rjust(SIGNATURE_ROOM, _PADDING)
            function.set_prefix(module.data(marked.rjust(function.alignment, _PADDING)))


def _is_own(module: Module, function: Function, system_folders: tuple[str, ...]) -> bool:
    if _LIBRARY_NAME.match(function.name):
        return False
    declaration = module.describe(function)
    return not declaration or not os.path.normpath(declaration.file).startswith(system_folders)

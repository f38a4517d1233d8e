"""Finds the locals and globals that the program may poison itself, as pools and containers do.

Being inside such a variable does not prove an access valid. One that code out of sight may have
poisoned is taken for an array of elements: its fixed fields are still trusted.
"""

import re
from functools import cache

from redzone.llvm import Function, Global, Kind, Linkage, Module, Opcode, Value

_POISONS = re.compile(
    r"__asan_poison_(memory_region|intra_object_redzone)|__sanitizer_(annotate|copy)_\w*container\w*"
)


class Poisoning:
    def __init__(self, module: Module, nofree_nosync: set[Function]) -> None:
        self._poisons_regions = bool(module.function("__asan_poison_memory_region"))
        self._poisoners = {f for f in module.functions() if _POISONS.fullmatch(f.name)}
        self._poisons_regions |= bool(module.function("__asan_poison_intra_object_redzone"))
        self._keep_no_pointer = {
            f
            for f in module.functions()
            if f.is_intrinsic or (f.is_declaration and f in nofree_nosync)
        }
        self._handed_to = cache(self._find_receivers)

    def may_affect(self, variable: Value, *, is_indexed: bool) -> bool:
        if not (is_indexed or self._poisoners):
            return False
        receivers = self._handed_to(variable)
        if receivers & self._poisoners:
            return True
        if variable.kind == Kind.GLOBAL_VARIABLE and Global(variable).is_constant:
            return self._poisons_regions
        is_exposed = bool(receivers) or _is_exported(variable)
        return is_exposed and (is_indexed or self._poisons_regions)

    def _find_receivers(self, variable: Value) -> set[Value]:
        """The functions that are given its address, and any other users that pass that on."""
        receivers, pending = set(), [variable]
        while pending:
            pointer = pending.pop()
            for user in pointer.users():
                operator = user.operator
                if operator == Opcode.GEP:
                    pending.append(user)
                elif operator in (Opcode.CALL, Opcode.INVOKE):
                    if user.callee not in self._keep_no_pointer:
                        receivers.add(user.callee)
                    elif user.type == pointer.type:  # as memcpy gives back its argument
                        pending.append(user)
                elif operator not in (Opcode.LOAD, Opcode.ICMP) and (
                    operator != Opcode.STORE or user.operand(0) == pointer
                ):
                    receivers.add(user)
        return receivers


def _is_exported(variable: Value) -> bool:
    is_global = variable.kind == Kind.GLOBAL_VARIABLE
    return is_global and Global(variable).linkage not in (Linkage.INTERNAL, Linkage.PRIVATE)

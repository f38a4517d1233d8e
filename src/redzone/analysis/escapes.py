"""Finds the locals whose address is used only by accesses that the function can see.

Such a local needs no red zones: each access is either proved in bounds or compared with them.
An address may also go to a function of the module that stays within a known number of bytes.
"""

from redzone.analysis.addresses import is_inside
from redzone.analysis.effects import is_final
from redzone.analysis.steps import Body
from redzone.llvm import Function, Opcode, Value

_NO_ACCESS = ("llvm.lifetime.", "llvm.prefetch", "llvm.fake.use", "redzone.member", "redzone.fill")
_OWN_BUSINESS = (*_NO_ACCESS, "llvm.va_start", "llvm.va_end", "llvm.va_copy")
_DEEPEST_CALL = 6
_UNBOUNDED = 1 << 64


class Escapes:
    def __init__(self, bodies: list[Body]) -> None:
        self._bodies = {body.function: body for body in bodies if is_final(body.function)}
        self._reaches: dict[tuple[Function, int], int] = {}
        self._accessed: dict[Body, dict[tuple[Value, Value], int]] = {}

    def is_contained(self, body: Body, local: Value, size: int) -> tuple[bool, list[Value]]:
        """Whether it needs no red zones, and if so, the calls that are given its address."""
        calls: list[Value] = []
        return self._reach(body, local, calls, _DEEPEST_CALL, is_own=True) <= size, calls

    def _reach(
        self, body: Body, root: Value, calls: list[Value], depth: int, *, is_own: bool
    ) -> int:
        """How many bytes from `root` on may be touched, leaving out what `is_own` can check."""
        if body not in self._accessed:
            self._accessed[body] = {(a.instruction, a.pointer): a.size for a in body.accesses}
        accessed = self._accessed[body]
        reach, pending = 0, [root]
        while pending:
            pointer = pending.pop()
            address = body.addresses.of(pointer)
            for user in pointer.users():
                opcode = user.opcode
                if (
                    opcode == Opcode.GEP
                    and user.type == body.module.pointer
                    and body.addresses.of(user).base == root
                ):
                    pending.append(user)
                    continue
                if opcode == Opcode.ICMP:
                    continue
                if (user, pointer) in accessed and not _also_stores(user, pointer):
                    if is_own:
                        continue
                    touched = accessed[user, pointer]
                elif opcode in (Opcode.CALL, Opcode.INVOKE):
                    if body.name_of(user.callee).startswith(
                        _OWN_BUSINESS if is_own else _NO_ACCESS
                    ):
                        continue
                    touched = self._reach_in_callee(user, pointer, depth)
                    calls.append(user)
                else:
                    return _UNBOUNDED
                if address.terms or not is_inside(address, touched, _UNBOUNDED - 1):
                    return _UNBOUNDED
                reach = max(reach, address.offset + touched)
        return reach

    def _reach_in_callee(self, call: Value, pointer: Value, depth: int) -> int:
        callee = Function(call.callee)
        if callee not in self._bodies or not depth:
            return _UNBOUNDED
        parameters = callee.parameters()
        reach = 0
        for index, argument in enumerate(call.arguments()):
            if argument != pointer:
                continue
            if index >= len(parameters):
                return _UNBOUNDED
            if (callee, index) not in self._reaches:
                self._reaches[callee, index] = _UNBOUNDED  # what a recursive call will find
                self._reaches[callee, index] = self._reach(
                    self._bodies[callee], parameters[index], [], depth - 1, is_own=False
                )
            reach = max(reach, self._reaches[callee, index])
        return reach


def _also_stores(access: Value, pointer: Value) -> bool:
    """Whether the instruction uses the pointer as data too, as `*p = p` does."""
    is_copy = access.opcode == Opcode.CALL and Function(access.callee).name.startswith("llvm.")
    return not is_copy and access.operands().count(pointer) > 1

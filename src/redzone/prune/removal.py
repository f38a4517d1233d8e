"""Takes checks out, each with the instructions that served only it."""

from redzone.llvm import Builder, Opcode, Value
from redzone.prune.checks import PURE, Check, Guard
from redzone.prune.shadow import is_shadow_load


def remove(builder: Builder, checks: list[Check], orphans: list[Value]) -> None:
    """`orphans` are further values that may have lost their last use."""
    erased: set[Value] = set()

    def erase(instruction: Value) -> None:
        orphans.extend(operand for operand in instruction.operands() if operand.opcode)
        erased.add(instruction)
        instruction.erase()

    for check in checks:
        guard = check.guard
        if not guard:
            erase(check.call)
        elif guard.detour and guard.passed.first.opcode != Opcode.PHI and _is_closed(guard):
            builder.before(guard.branch).jump(guard.passed)
            erase(guard.branch)
            for block in reversed(guard.detour):
                for instruction in reversed(block.instructions()):
                    erase(instruction)
            for block in guard.detour:
                block.delete()
        else:  # the C API cannot take an edge from a phi, so the clean-up does the rest
            orphans.append(guard.branch.condition)
            guard.branch.set_condition(builder.module.constant(builder.module.i1, guard.passes_if))

    while orphans:
        value = orphans.pop()
        if value in erased or not value.opcode or value.is_used:
            continue
        if value.opcode in PURE or is_shadow_load(value):
            erase(value)


def _is_closed(guard: Guard) -> bool:
    """Whether its blocks can be erased from last to first."""
    return all(
        user.block in guard.detour[index:]
        for index, block in enumerate(guard.detour)
        for instruction in block.instructions()
        for user in instruction.users()
    )

"""Honours no_sanitize("pointer-overflow"), which leaves no mark of its own in the IR.

The driver asks clang for trapping pointer-overflow checks. A function that indexes a pointer and
got none is exempt. The checks themselves are thrown away, unless the user asked for them too.
"""

from redzone.llvm import Block, Builder, Function, Module, Opcode, Value

REBASE = "redzone.rebase"
_POINTER_OVERFLOW = 19  # clang's number for that check


def take_verdict(module: Module, function: Function, *, keeps_checks: bool) -> bool:
    """Whether the function is exempt. Disarms the checks that show it."""
    has_checks = indexes = False
    for block in function.blocks():
        instructions = block.instructions()
        indexes = indexes or any(_would_be_checked(instruction) for instruction in instructions)
        if block.terminator.condition and _is_failure(block.successors()[1]):
            has_checks = True
            if not keeps_checks:
                block.terminator.set_condition(module.constant(module.i1, 1))
    return indexes and not has_checks


def _is_failure(block: Block) -> bool:
    call = block.first
    while call.opcode == Opcode.PTR_TO_INT:
        call = call.next
    name = call.callee.name if call.opcode == Opcode.CALL else ""
    if name == "llvm.ubsantrap":
        return call.operand(0).integer == _POINTER_OVERFLOW
    return name.startswith("__ubsan_handle_pointer_overflow")


def _would_be_checked(instruction: Value) -> bool:
    return (
        instruction.opcode == Opcode.GEP
        and instruction.is_in_bounds
        and any(index.integer is None for index in instruction.operands()[1:])
    )


def rebase_arithmetic(builder: Builder, function: Function, rebase: Function) -> None:
    """Pass each computed pointer through an identity, behind which no origin can be seen."""
    for block in function.blocks():
        for instruction in block.instructions():
            is_arithmetic = instruction.opcode == Opcode.GEP and len(instruction.operands()) == 2
            if is_arithmetic and instruction.type == builder.module.pointer:
                rebased = builder.before(instruction.next).call(rebase, builder.module.null)
                instruction.replace_with(rebased)
                rebased.set_operand(0, instruction)

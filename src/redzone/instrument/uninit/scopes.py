"""Clear the shadow of each local as it ends, since its memory may next be written unseen."""

from redzone.instrument.uninit.flow import Flow
from redzone.instrument.uninit.unit import Unit
from redzone.llvm import Opcode, Value


def clear_ended_locals(unit: Unit, flow: Flow, copies: list[tuple[Value, int]]) -> None:
    """`copies` are the parameters that lie in memory, with their sizes."""
    sizes, has_dynamic = dict(copies), False
    ends: list[tuple[Value, Value]] = []
    exits, restores = [], []
    for number, instructions in enumerate(flow.instructions):
        for instruction, opcode in instructions:
            if opcode == Opcode.ALLOCA and instruction not in flow.scalars:
                if number or (count := instruction.operand(0).integer) is None:
                    has_dynamic = True
                else:
                    sizes[instruction] = count * unit.module.size_of(instruction.allocated_type)
            elif opcode in (Opcode.RET, Opcode.RESUME):
                exits.append(_before_tail_call(instruction))
            elif opcode == Opcode.CALL:
                name = unit.names.get(instruction.callee, "")
                if name.startswith("llvm.lifetime.end"):
                    ends.append((instruction, instruction.arguments()[-1]))
                elif name.startswith("llvm.stackrestore"):
                    restores.append(instruction)

    scoped = {local for _, local in ends}
    ends += ((exit_, local) for exit_ in exits for local in sizes if local not in scoped)
    for place, local in ends:
        if local in sizes:
            unit.builder.before(place)
            unit.memory.forget_addresses()
            unit.memory.clear(local, flow.addresses.of(local), sizes[local])
    if has_dynamic:
        at_entry = unit.builder.before(flow.graph.blocks[0].first).stack_pointer()
        for place in (*restores, *exits):
            builder = unit.builder.before(place)
            top, sp = at_entry if place in exits else place.operand(0), builder.stack_pointer()
            unit.memory.clear_range(sp, builder.subtract(builder.word(top), builder.word(sp)))


def _before_tail_call(exit_: Value) -> Value:
    """Such a call uses none of its caller's locals."""
    previous = exit_.previous
    is_tail_call = previous and previous.opcode == Opcode.CALL and previous.may_be_tail_call
    return previous if is_tail_call else exit_

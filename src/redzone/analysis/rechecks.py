"""Finds where to look again at memory that a loop used without checks.

    check *p                        check *p
    while (...)             ->      while (...)
      *p += 1;                        *p += 1;
                                    check *p

Another thread may free the memory while the loop runs. It has no right to before this one has
synchronised, which the loop does not do, so a failure where the loop ends is always a bug.

Old code does signal with a volatile store. A loop that has one keeps its checks inside.
"""

from collections.abc import Callable
from typing import NamedTuple

from redzone.analysis.graph import Loop
from redzone.analysis.loops import CountedLoop, counted_loops
from redzone.analysis.steps import Access, Body, Step
from redzone.llvm import Kind, Opcode, Value


class Recheck(NamedTuple):
    access: Access
    loop: CountedLoop
    places: list[Value]  # the first instruction after each way out


def plan_rechecks(
    body: Body, accesses: list[Access], checked: set[Access], invalidates: Callable[[Step], bool]
) -> list[Recheck]:
    """One for each base that a loop is sure to use, and that none of `checked` covers there."""
    unchecked = [a for a in accesses if a not in checked and _may_be_freed(a.address.base)]
    rechecks = []
    for counted in counted_loops(body, unchecked, invalidates):
        if not counted.strides or not can_go_unchecked(body, counted.loop):
            continue
        steps = (step for block in counted.loop.blocks for step in body.steps[block])
        bases = {s.address.base for s in steps if isinstance(s, Access) and s in checked}
        places = [_after_phis(body, block) for block in _exits(body, counted.loop)]
        for access in counted.strides:
            if access.address.base not in bases:
                bases.add(access.address.base)
                rechecks.append(Recheck(access, counted, places))
    return rechecks


def can_go_unchecked(body: Body, loop: Loop) -> bool:
    """Whether checks at its ends can stand for those inside."""
    exits = _exits(body, loop)
    return (
        bool(exits)
        and all(loop.blocks.issuperset(body.graph.predecessors[block]) for block in exits)
        and not any(_signals(body, step) for block in loop.blocks for step in body.steps[block])
    )


def signalling_stores(body: Body) -> set[Step]:
    """The stores in loops by which another thread may learn that it can free something."""
    candidates = [access for access in body.accesses if _signals(body, access)]
    return {a for a in candidates if any(a.block in loop.blocks for loop in body.graph.loops)}


def _signals(body: Body, step: Step) -> bool:
    if not isinstance(step, Access) or step.instruction.opcode != Opcode.STORE:
        return False
    if not step.instruction.is_volatile:
        return False
    base = step.address.base
    is_thread_local = base.opcode == Opcode.CALL and body.name_of(base.callee).startswith(
        "llvm.threadlocal.address"
    )
    return not is_thread_local


def _may_be_freed(base: Value) -> bool:
    return base.opcode != Opcode.ALLOCA and base.kind != Kind.GLOBAL_VARIABLE


def _exits(body: Body, loop: Loop) -> list[int]:
    successors = body.graph.successors
    return sorted({after for block in loop.blocks for after in successors[block]} - loop.blocks)


def _after_phis(body: Body, block: int) -> Value:
    instruction = body.graph.blocks[block].first
    while instruction.opcode == Opcode.PHI:
        instruction = instruction.next
    return instruction

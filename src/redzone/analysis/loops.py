"""Finds the accesses that a loop is sure to make, at addresses that can be worked out before it.

A loop that calls or synchronises is left alone, and a moving address counts only if nothing can
end the loop early.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from redzone.analysis.addresses import Address
from redzone.analysis.graph import Loop
from redzone.analysis.induction import Exit, Induction
from redzone.analysis.steps import Access, Body, Call, Step
from redzone.llvm import Builder, Value


class CountedLoop(NamedTuple):
    """A loop with no call in it. Without an `exit` to count by, each stride is 0."""

    loop: Loop
    before: Value  # an instruction that runs just before the loop, and only then
    induction: Induction
    exit: Exit | None
    certain: list[Access]  # those that each iteration makes
    strides: dict[Access, int]  # of those among them that have a constant one

    def iterations(self, builder: Builder) -> Value:
        assert self.exit
        return builder.add(self.induction.repeats(builder, self.exit), 1)

    def step(self, builder: Builder, first: Value, address: Address) -> Value:
        """Build the stride of an address that moves evenly from `first`."""
        second = self.induction.first_address(builder, address, skips=1)
        return builder.subtract(builder.word(second), builder.word(first))

    def sweep(self, builder: Builder, start: Value, stride: int, width: int) -> tuple[Value, Value]:
        """Build the start and the length of all that `width` bytes at `start` move over."""
        assert self.exit
        repeats = self.induction.repeats(builder, self.exit)
        if stride < 0:
            start = builder.offset(start, builder.multiply(repeats, stride))
        return start, builder.add(builder.multiply(repeats, abs(stride)), width)


def counted_loops(
    body: Body, accesses: list[Access], invalidates: Callable[[Step], bool]
) -> Iterator[CountedLoop]:
    graph = body.graph
    by_block: dict[int, list[Access]] = {}
    for access in accesses:
        by_block.setdefault(access.block, []).append(access)
    is_clear = [
        not any(isinstance(s, Call) or invalidates(s) for s in steps) for steps in body.steps
    ]
    for loop in graph.loops:
        # An access belongs to its innermost loop, which comes first.
        own = [access for block in sorted(loop.blocks) for access in by_block.pop(block, [])]
        if not own or len(loop.latches) != 1 or not all(is_clear[block] for block in loop.blocks):
            continue
        if (preheader := graph.preheader(loop)) is None:
            continue
        induction = Induction(body, loop)
        exit_ = induction.counted_exit()
        ends = [*loop.latches, *graph.exiting(loop)]
        certain = [a for a in own if all(graph.dominates(a.block, end) for end in ends)]
        strides = {
            access: stride
            for access in certain
            if (stride := induction.stride(access.address)) is not None and (exit_ or not stride)
        }
        before = graph.blocks[preheader].terminator
        yield CountedLoop(loop, before, induction, exit_, certain, strides)

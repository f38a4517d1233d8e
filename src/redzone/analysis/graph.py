"""A function's control-flow graph, with its dominators and loops.

Blocks are numbered in reverse postorder, so the entry is 0 and only a back edge leads to a lower
number. Unreachable blocks are left out.
"""

from functools import cached_property
from typing import NamedTuple

from redzone.llvm import Block, Function


class Loop(NamedTuple):
    header: int
    latches: list[int]
    blocks: set[int]


class Graph:
    def __init__(self, function: Function) -> None:
        targets = {block: block.successors() for block in function.blocks()}
        self.blocks = _reverse_postorder(targets)
        self.number = {block: number for number, block in enumerate(self.blocks)}
        self.successors = [
            [self.number[target] for target in dict.fromkeys(targets[block])]
            for block in self.blocks
        ]
        self.predecessors: list[list[int]] = [[] for _ in self.blocks]
        for source, successors in enumerate(self.successors):
            for target in successors:
                self.predecessors[target].append(source)

    @cached_property
    def immediate_dominators(self) -> list[int]:
        """By Cooper, Harvey and Kennedy's iteration. The entry is its own."""
        parents = [0] + [-1] * (len(self.blocks) - 1)
        changed = True
        while changed:
            changed = False
            for block in range(1, len(parents)):
                # Latest first, so that a join of many paths walks up the tree only once.
                known = [p for p in reversed(self.predecessors[block]) if parents[p] >= 0]
                common = known[0]
                for other in known[1:]:
                    while other != common:
                        if other > common:
                            other = parents[other]
                        else:
                            common = parents[common]
                changed |= parents[block] != common
                parents[block] = common
        return parents

    @cached_property
    def _subtrees(self) -> list[range]:
        """For each block, the preorder numbers of the blocks that it dominates."""
        parents = self.immediate_dominators
        sizes = [1] * len(parents)
        for block in range(len(parents) - 1, 0, -1):
            sizes[parents[block]] += sizes[block]
        subtrees, free = [range(sizes[0])], [1]
        for block in range(1, len(parents)):
            start = free[parents[block]]
            free[parents[block]] += sizes[block]
            subtrees.append(range(start, start + sizes[block]))
            free.append(start + 1)
        return subtrees

    def down_the_tree(self) -> list[int]:
        """Each block is followed at once by those that it dominates."""
        return sorted(range(len(self.blocks)), key=lambda block: self._subtrees[block].start)

    def dominates(self, above: int, below: int) -> bool:
        return self._subtrees[below].start in self._subtrees[above]

    @cached_property
    def loops(self) -> list[Loop]:
        """The natural loops, inner ones before those around them."""
        loops = []
        for header in reversed(range(len(self.blocks))):
            latches = [
                p for p in self.predecessors[header] if p >= header and self.dominates(header, p)
            ]
            blocks, pending = {header}, list(latches)
            while pending:
                if (block := pending.pop()) not in blocks:
                    blocks.add(block)
                    pending += self.predecessors[block]
            if latches:
                loops.append(Loop(header, latches, blocks))
        return loops

    def loops_around(self, block: int) -> list[Loop]:
        """From the innermost out."""
        return self._loops_by_block.get(block, [])

    @cached_property
    def _loops_by_block(self) -> dict[int, list[Loop]]:
        around: dict[int, list[Loop]] = {}
        for loop in self.loops:
            for block in loop.blocks:
                around.setdefault(block, []).append(loop)
        return around

    def preheader(self, loop: Loop) -> int | None:
        """The block that runs just before the loop, and only then."""
        entries = [p for p in self.predecessors[loop.header] if p not in loop.blocks]
        return entries[0] if len(entries) == 1 and len(self.successors[entries[0]]) == 1 else None

    def exiting(self, loop: Loop) -> list[int]:
        return [
            block
            for block in sorted(loop.blocks)
            if not loop.blocks.issuperset(self.successors[block])
        ]


def _reverse_postorder(targets: dict[Block, list[Block]]) -> list[Block]:
    entry = next(iter(targets))
    order, seen, stack = [], {entry}, [(entry, reversed(targets[entry]))]
    while stack:
        block, remaining = stack[-1]
        if target := next((t for t in remaining if t not in seen), None):
            seen.add(target)
            stack.append((target, reversed(targets[target])))
        else:
            order.append(block)
            stack.pop()
    return order[::-1]

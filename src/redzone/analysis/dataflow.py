"""The one dataflow solver. A set of facts is an int, with a bit for each."""

from heapq import heappop, heappush
from typing import NamedTuple

from redzone.analysis.graph import Graph

EVERYTHING = -1


class Transfer(NamedTuple):
    """What a block does: it forgets the facts in `kill`, then adds those in `gen`."""

    gen: int
    kill: int


def facts_on_every_path(graph: Graph, transfers: list[Transfer]) -> list[int]:
    """For each block, the facts that hold at its start however it is reached."""
    at_start = [0] * len(transfers)
    at_end = [EVERYTHING] * len(transfers)
    pending = list(range(len(transfers)))
    is_pending = [True] * len(transfers)
    while pending:
        block = heappop(pending)
        is_pending[block] = False
        facts = EVERYTHING if block else 0
        for predecessor in graph.predecessors[block]:
            facts &= at_end[predecessor]
        at_start[block] = facts
        facts = facts & ~transfers[block].kill | transfers[block].gen
        if facts != at_end[block]:
            at_end[block] = facts
            for successor in graph.successors[block]:
                if not is_pending[successor]:
                    is_pending[successor] = True
                    heappush(pending, successor)
    return at_start

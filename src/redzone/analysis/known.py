"""Drop a check whose bytes are already known to be valid.

    check p[0..16)          check p[0..16)
    x = p->b          ->    x = p->b
    check p[0..8)           y = p->a
    y = p->a

Knowledge flows across blocks, and ends wherever memory may become invalid.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container

from redzone.analysis.dataflow import EVERYTHING, Transfer, facts_on_every_path
from redzone.analysis.steps import Access, Body, Step

# How far before an access another may start and still be looked at as covering it.
_WINDOW = 256


def drop_known(
    body: Body,
    accesses: list[Access],
    invalidates: Callable[[Step], bool],
    barriers: Container[Step] = (),
) -> list[Access]:
    """The accesses among `barriers` keep their checks, and end what is known."""
    facts = _number_facts(accesses)
    if not facts:
        return accesses

    transfers = []
    for steps in body.steps:
        gen = kill = 0
        for step in steps:
            if step in barriers:
                gen, kill = 0, EVERYTHING
            elif step in facts:
                gen |= facts[step][0]
            elif invalidates(step):
                gen, kill = 0, EVERYTHING
        transfers.append(Transfer(gen, kill))

    redundant = set()
    for steps, known in zip(body.steps, facts_on_every_path(body.graph, transfers), strict=True):
        for step in steps:
            if step in barriers:
                known = 0
            elif step in facts:
                own, covering = facts[step]
                if known & covering:
                    redundant.add(step)
                known |= own
            elif invalidates(step):
                known = 0
    return [access for access in accesses if access not in redundant]


def _number_facts(accesses: list[Access]) -> dict[Step, tuple[int, int]]:
    """For each access that shares its base: its own fact, and the facts that would cover it."""
    by_base: dict[object, list[Access]] = {}
    for access in accesses:
        by_base.setdefault(access.address[:2], []).append(access)

    facts: dict[Step, tuple[int, int]] = {}
    count = 0
    for group in by_base.values():
        if len(group) == 1:
            continue
        spans = sorted({(a.address.offset, a.address.offset + a.size) for a in group})
        starts = [start for start, _ in spans]
        numbered = {}
        for index, (start, end) in enumerate(spans):
            nearby = range(bisect_left(starts, start - _WINDOW), bisect_right(starts, start))
            covering = sum(1 << other - nearby.start for other in nearby if spans[other][1] >= end)
            numbered[start, end] = (1 << count + index, covering << count + nearby.start)
        count += len(spans)
        for access in group:
            facts[access] = numbered[access.address.offset, access.address.offset + access.size]
    return facts

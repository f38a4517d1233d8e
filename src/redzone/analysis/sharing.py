"""Load an object's shadow byte once, and let later checks of it compare that copy.

    check p[8..12)                  s = shadow(p); compare s with 12
    if (p->flags)           ->      if (p->flags)
      check p[96..104)                compare s with 104

The later access need not be certain, because its own compare still runs, and only when it does.
The copy is good until memory may become invalid.
"""

from collections.abc import Callable

from redzone.analysis.dataflow import EVERYTHING, Transfer, facts_on_every_path
from redzone.analysis.steps import Access, Body, Step

Group = list[Access]  # with one check, in the order in which they run


class Family:
    """Groups whose checks share one load of the shadow, and the offsets that they span together."""

    def __init__(self, groups: list[Group], low: int, high: int) -> None:
        self.groups = groups
        self.low = low
        self.high = high


def extent(group: Group) -> tuple[int, int]:
    """The lowest and one past the highest offset from the base."""
    return min(a.address.offset for a in group), max(a.address.offset + a.size for a in group)


def share_shadow(
    body: Body, groups: list[Group], invalidates: Callable[[Step], bool], widest: int
) -> list[Family]:
    """One load of the shadow can speak for `widest` bytes."""
    by_base: dict[object, list[Group]] = {}
    for group in groups:
        by_base.setdefault(group[0].address[:2], []).append(group)
    candidates = [group for same in by_base.values() if len(same) > 1 for group in same]
    numbers: dict[Step, int] = {group[0]: number for number, group in enumerate(candidates)}
    transfers = []
    for steps in body.steps:
        gen = kill = 0
        for step in steps:
            if step in numbers:
                gen |= 1 << numbers[step]
            elif invalidates(step):
                gen, kill = 0, EVERYTHING
        transfers.append(Transfer(gen, kill))

    led_by: dict[int, Family] = {}
    leaders: dict[object, int] = {}  # for each base, a bit for each group that loads its shadow
    for steps, loaded in zip(body.steps, facts_on_every_path(body.graph, transfers), strict=True):
        for step in steps:
            if (number := numbers.get(step)) is None:
                loaded = 0 if invalidates(step) else loaded
                continue
            group = candidates[number]
            base = group[0].address[:2]
            latest = (loaded & leaders.get(base, 0)).bit_length() - 1
            if latest < 0 or not _try_to_adopt(led_by[latest], group, widest):
                led_by[number] = Family([group], *extent(group))
                leaders[base] = leaders.get(base, 0) | 1 << number
            loaded |= 1 << number
    # In the order given, which matters where one instruction has two checks.
    every = (
        led_by.get(numbers[g[0]]) if g[0] in numbers else Family([g], *extent(g)) for g in groups
    )
    return [family for family in every if family]


def _try_to_adopt(family: Family, group: Group, widest: int) -> bool:
    low, high = extent(group)
    # An uncertain access below the base may lie before the object, and would fail every check.
    if low < min(family.low, 0) or max(high, family.high) - min(low, family.low) > widest:
        return False
    family.groups.append(group)
    family.low, family.high = min(low, family.low), max(high, family.high)
    return True

"""Check before a loop what it is sure to access.

    for (i = 0; i < n; i++) {           check p[0..4 * n)
      check p[i]; check *total          check *total
      *total += p[i];             ->    for (i = 0; i < n; i++)
    }                                     *total += p[i];

If the range check fails, the runtime replays the exact checks in the loop's order, so the report
names the first bad access and comes before it. A loop that calls or synchronises is left alone,
and a moving address is hoisted only if nothing can end the loop early.
"""

from collections.abc import Callable
from typing import NamedTuple

from redzone.analysis.graph import Loop
from redzone.analysis.induction import Exit, Induction
from redzone.analysis.sharing import Group, extent
from redzone.analysis.steps import Access, Body, Call, Step
from redzone.instrument.address.abi import WIDEST_CHECK
from redzone.instrument.address.groups import location_of, members_of, try_to_join
from redzone.instrument.address.notes import SiteKind
from redzone.instrument.address.unit import Unit
from redzone.llvm import Value

# With a longer stride, reading the shadow between the accesses costs more than checking each.
_LONGEST_STRIDE = 256


class Hoisted(NamedTuple):
    group: Group
    before: Value
    induction: Induction
    stride: int
    exit: Exit | None


def hoist(
    body: Body, accesses: list[Access], invalidates: Callable[[Step], bool]
) -> tuple[list[Hoisted], list[Access]]:
    """The checks to make before loops, and the accesses that still need one of their own."""
    graph = body.graph
    by_block: dict[int, list[Access]] = {}
    for access in accesses:
        by_block.setdefault(access.block, []).append(access)
    is_clear = [
        not any(isinstance(s, Call) or invalidates(s) for s in steps) for steps in body.steps
    ]

    hoisted = []
    for loop in graph.loops:
        # An access belongs to its innermost loop, which comes first.
        own = [access for block in sorted(loop.blocks) for access in by_block.pop(block, [])]
        if own and len(loop.latches) == 1 and all(is_clear[block] for block in loop.blocks):
            hoisted += _hoist_from(body, loop, own)
    moved = {access for check in hoisted for access in check.group}
    return hoisted, [access for access in accesses if access not in moved]


def _hoist_from(body: Body, loop: Loop, accesses: list[Access]) -> list[Hoisted]:
    graph = body.graph
    preheader = graph.preheader(loop)
    if preheader is None:
        return []
    induction = Induction(body, loop)
    exit_ = induction.counted_exit()
    ends = [*loop.latches, *graph.exiting(loop)]
    hoisted = []
    open_groups: dict[object, Group] = {}
    for access in accesses:
        if access.size > WIDEST_CHECK or not all(
            graph.dominates(access.block, end) for end in ends
        ):
            continue
        stride = induction.stride(access.address)
        if stride is None or (stride and not exit_) or abs(stride) > _LONGEST_STRIDE:
            continue
        if not try_to_join(open_groups, access):
            group = open_groups[access.address[:2]]
            hoisted.append(
                Hoisted(group, graph.blocks[preheader].terminator, induction, stride, exit_)
            )
    return hoisted


def emit(unit: Unit, check: Hoisted) -> None:
    first = check.group[0]
    location = location_of(first)
    builder = unit.builder.before(check.before, location)
    low, high = extent(check.group)
    start = check.induction.first_address(builder, first.address._replace(offset=low))
    members = members_of(unit, check.group, low, location)
    if not check.stride or not check.exit:
        unit.assembly.check_fixed(start, high - low, unit.notes.site(SiteKind.FIXED, members))
        return
    repeats = check.induction.repeats(builder, check.exit)
    if check.stride < 0:
        start = builder.offset(start, builder.multiply(repeats, check.stride))
    length = builder.add(builder.multiply(repeats, abs(check.stride)), high - low)
    unit.assembly.check_range(start, length, unit.notes.site(SiteKind.LOOP, members, check.stride))

"""Check before a loop what it is sure to access.

    for (i = 0; i < n; i++) {           check p[0..4 * n)
      check p[i]; check *total          check *total
      *total += p[i];             ->    for (i = 0; i < n; i++)
    }                                     *total += p[i];
                                        check p[0]; check *total

If the range check fails, the runtime replays the exact checks in the loop's order, so the report
names the first bad access and comes before it. analysis/rechecks.py explains the last two checks.
"""

from collections.abc import Callable
from typing import NamedTuple

from redzone.abi.address import SiteKind
from redzone.analysis.loops import CountedLoop, counted_loops
from redzone.analysis.rechecks import Recheck, can_go_unchecked
from redzone.analysis.sharing import Group, extent
from redzone.analysis.steps import Access, Body, Step
from redzone.instrument.address.groups import members_of, try_to_join
from redzone.instrument.address.notes import Member
from redzone.instrument.address.shadow import WIDEST_CHECK
from redzone.instrument.address.unit import Unit
from redzone.instrument.source import location_of

# With a longer stride, reading the shadow between the accesses costs more than checking each.
_LONGEST_STRIDE = 256


class Hoisted(NamedTuple):
    group: Group
    loop: CountedLoop


def hoist(
    body: Body, accesses: list[Access], invalidates: Callable[[Step], bool]
) -> tuple[list[Hoisted], list[Access]]:
    """The checks to make before loops, and the accesses that still need one of their own."""
    hoisted = []
    for loop in counted_loops(body, accesses, invalidates):
        if not can_go_unchecked(body, loop.loop):
            continue
        open_groups: dict[object, Group] = {}
        for access, stride in loop.strides.items():
            is_worthwhile = access.size <= WIDEST_CHECK and abs(stride) <= _LONGEST_STRIDE
            if is_worthwhile and not try_to_join(open_groups, access):
                hoisted.append(Hoisted(open_groups[access.address[:2]], loop))
    moved = {access for check in hoisted for access in check.group}
    return hoisted, [access for access in accesses if access not in moved]


def emit(unit: Unit, check: Hoisted) -> None:
    first, loop = check.group[0], check.loop
    location = location_of(first)
    builder = unit.builder.before(loop.before, location)
    low, high = extent(check.group)
    start = loop.induction.first_address(builder, first.address._replace(offset=low))
    members = members_of(unit, check.group, low, location)
    if stride := loop.strides[first]:
        site = unit.notes.site(SiteKind.LOOP, members, stride)
        unit.assembly.check_range(*loop.sweep(builder, start, stride, high - low), site)
    else:
        unit.assembly.check_fixed(start, high - low, unit.notes.site(SiteKind.FIXED, members))


def emit_recheck(unit: Unit, recheck: Recheck) -> None:
    """Of the first iteration's access, whose address costs the loop nothing."""
    access, loop, places = recheck
    location, size = location_of(access), min(access.size, WIDEST_CHECK)
    start = loop.induction.first_address(unit.builder.before(loop.before, location), access.address)
    site = unit.notes.site(SiteKind.FIXED, [Member(0, size, access.is_write)])
    for place in places:
        unit.builder.before(place, location)
        unit.assembly.check_fixed(start, size, site, seems_aligned=size >= 4)

"""Record before a loop what it is sure to access.

    for (i = 0; i < n; i++) {           record read p[0..4 * n)
      test read p[i]                    test write *total
      test write *total           ->    for (i = 0; i < n; i++)
      *total += p[i];                     *total += p[i];
    }

The record must be exact, since another thread may own the bytes in a gap. So the column of a matrix
is recorded as a count and a stride, and accesses with small gaps stay in the loop. Only those of
one line are joined, so that a report names the right one.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from redzone.analysis.loops import CountedLoop, counted_loops
from redzone.analysis.sharing import Group, extent
from redzone.analysis.steps import Access, Body, Step
from redzone.instrument.race.selection import alignment_of
from redzone.instrument.race.unit import Unit
from redzone.instrument.source import location_of
from redzone.instrument.x86_64 import how
from redzone.llvm import Value

_LARGEST_HOISTED = 4096
_SHORTEST_STRIDE = 64  # below which the filter holds all that a loop usually goes over


class Hoisted(NamedTuple):
    group: Group
    loop: CountedLoop
    has_gaps: bool


def hoist(
    body: Body, accesses: list[Access], synchronises: Callable[[Step], bool]
) -> tuple[list[Hoisted], list[Access]]:
    """The records to make before loops, and the accesses that still need a test of their own."""
    small = [access for access in accesses if access.size <= _LARGEST_HOISTED]
    hoisted = []
    for loop in counted_loops(body, small, synchronises):
        groups = [*_groups_without_gaps(loop)]
        joined = {access for group in groups for access in group}
        hoisted += [Hoisted(group, loop, has_gaps=False) for group in groups]
        hoisted += [Hoisted([a], loop, has_gaps=True) for a in _columns(loop) if a not in joined]
    moved = {access for check in hoisted for access in check.group}
    return hoisted, [access for access in accesses if access not in moved]


def _groups_without_gaps(loop: CountedLoop) -> Iterator[Group]:
    alike: dict[object, Group] = {}
    for access, stride in loop.strides.items():
        if not stride:
            yield [access]
            continue
        where = location_of(access)
        line = where and (where.line, where.inlined_at)
        alike.setdefault((access.address[:2], access.is_write, line), []).append(access)
    for group in alike.values():
        group.sort(key=lambda access: access.address.offset)
        reach = low = group[0].address.offset
        for access in group:
            if access.address.offset > reach:
                break
            reach = max(reach, access.address.offset + access.size)
        else:
            if reach - low >= abs(loop.strides[group[0]]):
                yield group


def _columns(loop: CountedLoop) -> Iterator[Access]:
    for access in loop.certain if loop.exit else ():
        stride = loop.strides.get(access)
        if stride is None:
            if loop.induction.moves_evenly(access.address):
                yield access
        elif abs(stride) >= _SHORTEST_STRIDE:
            yield access


def emit(unit: Unit, filter_: Value, check: Hoisted) -> None:
    first, loop = check.group[0], check.loop
    builder = unit.builder.before(loop.before, location_of(first))
    start = loop.induction.first_address(builder, first.address)
    if check.has_gaps:
        count, step = loop.iterations(builder), loop.step(builder, start, first.address)
        each = unit.module.constant(unit.module.i32, how(first.size, first.is_write))
        unit.runtime.call(builder, "race_strided", start, count, step, each)
    elif stride := loop.strides[first]:
        low, high = extent(check.group)
        start, length = loop.sweep(builder, start, stride, high - low)
        record_range(unit, start, length, first.size, first.is_write)
    else:
        unit.assembly.test(filter_, start, first.size, first.is_write, alignment_of(first))


def record_range(unit: Unit, start: Value, length: Value, step: int, is_write: bool) -> None:
    each = unit.module.constant(unit.module.i32, how(step, is_write))
    unit.runtime.call(unit.builder, "race_range", start, length, each)

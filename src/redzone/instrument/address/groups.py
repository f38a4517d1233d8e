"""Let one check stand for the accesses that are sure to follow through the same base.

    check p[8..16)              check p[0..24)
    x = p->b                    x = p->b
    check p[0..4)       ->      y = p->a
    y = p->a                    p->c = x
    check p[16..24)
    p->c = x

If it fails, the runtime checks each member exactly and names that member's line. A member may be
in a later block, but never behind a branch that could avoid it or a call that might not return.
"""

from collections.abc import Callable

from redzone.abi.address import GRANULE, SiteKind
from redzone.analysis.sharing import Family, Group, extent
from redzone.analysis.steps import Access, Body, Call, Step
from redzone.instrument.address.notes import Member
from redzone.instrument.address.shadow import WIDEST_CHECK, shadow_address
from redzone.instrument.address.unit import Unit
from redzone.instrument.source import location_of
from redzone.llvm import Kind, Location

_MOST_MEMBERS = 255
_LARGEST_DETOUR = 12  # blocks between one and the next that is sure to follow it


def merge(body: Body, accesses: list[Access], invalidates: Callable[[Step], bool]) -> list[Group]:
    wanted: set[Step] = set(accesses)

    def is_barrier(step: Step) -> bool:
        return isinstance(step, Call) or (not isinstance(step, Access) and invalidates(step))

    is_clear = [not any(map(is_barrier, steps)) for steps in body.steps]
    groups: list[Group] = []
    inherited: dict[int, dict[object, Group]] = {}
    for block, steps in enumerate(body.steps):
        open_groups = inherited.pop(block, {})
        for step in steps:
            if isinstance(step, Access):
                if step in wanted and not try_to_join(open_groups, step):
                    groups.append(open_groups[step.address[:2]])
            elif is_barrier(step):
                open_groups = {}
        if open_groups and (join := _sure_to_follow(body, block, is_clear)) is not None:
            inherited[join] = open_groups
    return groups


def try_to_join(open_groups: dict[object, Group], access: Access) -> bool:
    """Add the access to the open group of its base. If it does not fit, open another with it."""
    group = open_groups.get(access.address[:2])
    if group and len(group) < _MOST_MEMBERS:
        low, high = extent([*group, access])
        if high - low <= WIDEST_CHECK:
            group.append(access)
            return True
    open_groups[access.address[:2]] = [access]
    return False


def _sure_to_follow(body: Body, block: int, is_clear: list[bool]) -> int | None:
    """Where all paths from this block meet, if they are short and clear and no other joins."""
    graph = body.graph
    seen, frontier, latest = {block}, set(), block
    for _ in range(_LARGEST_DETOUR):
        successors = graph.successors[latest]
        if not successors or min(successors) <= latest:
            return None
        frontier.update(successors)
        latest = min(frontier)
        frontier.remove(latest)
        if not seen.issuperset(graph.predecessors[latest]):
            return None
        if not frontier:
            return latest
        if not is_clear[latest]:
            return None
        seen.add(latest)
    return None


def members_of(unit: Unit, group: Group, low: int, at: Location) -> list[Member]:
    """For a check that starts at offset `low`, and has the source position `at`."""
    locations = [at, *map(location_of, group[1:])]
    return [
        Member(
            a.address.offset - low,
            a.size,
            a.is_write,
            0 if where == at else unit.notes.place(where),
        )
        for a, where in zip(group, locations, strict=True)
    ]


def _tight_start(low: int, high: int) -> int:
    """Where to start the check of [low, high), so that it passes up to an object's very end.

    The inline test allows for a start in a granule's last byte, and so asks for up to 7 bytes too
    many. If the check really starts there, as it does from an aligned base, it asks for none.
    """
    start = low - low % GRANULE - 1
    return start if start >= 0 and high - start <= WIDEST_CHECK else low


def emit(unit: Unit, family: Family) -> None:
    module, builder, leader = unit.module, unit.builder, family.groups[0][0]
    if leader.size > WIDEST_CHECK or (unit.options.outlines_checks and not unit.options.strict):
        for group in family.groups:
            for access in group:
                _emit_call(unit, access)
        return
    if _is_in_named_global(family) and not unit.options.strict:
        _emit_from_granule(unit, family)
        return
    # --strict takes in the base, so that a red zone between it and an access shows.
    is_anchored = unit.options.strict and max(family.high, 0) - min(family.low, 0) <= WIDEST_CHECK
    low = min(family.low, 0) if is_anchored else _tight_start(family.low, family.high)
    shadow = None
    for group in family.groups:
        first, (_, high) = group[0], extent(group)
        location = location_of(first)
        start = builder.before(first.instruction, location).offset(
            first.pointer, low - first.address.offset
        )
        members = members_of(unit, group, low, location)
        if is_anchored:
            site, high = unit.notes.site(SiteKind.ANCHORED, members, -low), max(high, 0)
        else:
            site = unit.notes.site(SiteKind.FIXED, members)
        if len(family.groups) > 1:
            shadow = shadow or builder.word(builder.load(module.i8, shadow_address(builder, start)))
        unit.assembly.check_fixed(
            start, high - low, site, shadow, seems_aligned=low % GRANULE == 0 and high - low >= 4
        )


def _emit_call(unit: Unit, access: Access) -> None:
    module, builder = unit.module, unit.builder.before(access.instruction, location_of(access))
    size = module.constant(module.i64, access.size)
    is_write = module.constant(module.i32, access.is_write)
    unit.runtime.call(builder, "check_range", access.pointer, size, is_write)


def _is_in_named_global(family: Family) -> bool:
    base, terms, _ = family.groups[0][0].address
    return base.kind == Kind.GLOBAL_VARIABLE and not terms and family.low >= 0


def _emit_from_granule(unit: Unit, family: Family) -> None:
    """A global that has red zones starts a granule. A small one would fail the usual test."""
    for group in family.groups:
        first, (low, high) = group[0], extent(group)
        location, low = location_of(first), low - low % GRANULE
        start = unit.builder.before(first.instruction, location).offset(first.address.base, low)
        site = unit.notes.site(SiteKind.FIXED, members_of(unit, group, low, location))
        unit.assembly.check_granules(start, high - low, site)

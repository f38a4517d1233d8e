"""Turns markers into checks that also ask whether an access stays in its pointer's object.

For a small constant offset, the usual check is widened to take in the base: a red zone between
the two then shows. Any other offset is tested against the base's shadow, and if that cannot vouch
for it the runtime looks the object up. A loop keeps the answer, for a base that it does not change.

That is asked once for each element: `rows[i].b` is measured from `rows[i].a`, if that comes first.
"""

from redzone.abi.address import MEMBER_NUMBER_BITS, VARIABLE_NOTE_SIZE, SiteKind
from redzone.analysis.addresses import Address
from redzone.analysis.sharing import Family, Group, extent
from redzone.analysis.steps import MARKED_WRITE, Access, Body
from redzone.instrument.address import x86_64
from redzone.instrument.address.groups import members_of
from redzone.instrument.address.notes import Member, Variable
from redzone.instrument.address.shadow import WIDEST_CHECK
from redzone.instrument.address.strict import members
from redzone.instrument.address.strict.carrying import Bounds, pack
from redzone.instrument.address.unit import Unit
from redzone.instrument.source import location_of
from redzone.llvm import Kind, Opcode, Value

_PAGE = 4096
_SMALLEST_RED_ZONE = 16
_MOST_STEPS = 24


def is_far(body: Body, access: Access) -> bool:
    """Whether a check that takes in its base will not do."""
    origin = _origin(body, access.address)
    base, terms, offset = access.address
    is_near = not terms and max(offset + access.size, 0) - min(offset, 0) <= WIDEST_CHECK // 2
    return not (is_near and origin == base) and _may_be_object(origin)


def _may_be_object(origin: Value) -> bool:
    """`(char *)0 + address` is a way to write an address, and no pointer into an object."""
    return bool(origin.opcode) or origin.kind in (Kind.ARGUMENT, Kind.GLOBAL_VARIABLE, Kind.ALIAS)


def _origin(body: Body, address: Address) -> Value:
    """Where a pointer that a loop moves came from, if its steps are long enough to jump a zone."""
    origins: set[Value] = set()
    seen: set[Value] = set()
    pending, jumps = [address.base], False
    while pending and len(seen) < _MOST_STEPS:
        if (base := pending.pop()).opcode != Opcode.PHI:
            origins.add(base)
        elif base not in seen:
            seen.add(base)
            for value, _ in base.incoming():
                step = body.addresses.of(value)
                jumps |= bool(step.terms) or abs(step.offset) > _SMALLEST_RED_ZONE
                pending.append(step.base)
    return origins.pop() if jumps and len(origins) == 1 and not pending else address.base


def emit_derived(unit: Unit, body: Body, families: list[Family]) -> list[Value]:
    """Returns the locals that it has added."""
    extents: dict[tuple[int, Value], Value] = {}
    for family in families:
        leaders, *followers = family.groups
        first, (low, _) = leaders[0], extent(leaders)
        origin = _origin(body, first.address)
        before_loop = _before_outermost_loop(body, first, origin)
        if first.size > WIDEST_CHECK:
            unit.builder.before(first.instruction, location_of(first))
            _check_in_runtime(unit, origin, first.instruction)
        elif before_loop is None or not isinstance(unit.assembly, x86_64.Assembly):
            _check_against_shadow(unit, leaders, origin)
        else:
            if (before_loop, origin) not in extents:
                extents[before_loop, origin] = _start_extent(unit, body, before_loop, origin)
            start, members_ = _place(unit, leaders, low)
            site = unit.notes.site(SiteKind.LEARNING, members_)
            unit.assembly.check_extent(extents[before_loop, origin], start, site)
            followers.insert(0, leaders)
        for group in followers:
            _check_from(unit, group, low)
    return [*extents.values()]


def _place(unit: Unit, group: Group, low: int) -> tuple[Value, list[Member]]:
    """Go to where the group's check belongs. Gives the address of offset `low`, and the members."""
    first, location = group[0], location_of(group[0])
    builder = unit.builder.before(first.instruction, location)
    start = builder.offset(first.pointer, low - first.address.offset)
    return start, members_of(unit, group, low, location)


def _check_from(unit: Unit, group: Group, anchor: int) -> None:
    """Take in the offset `anchor`, which is known to lie in the right object."""
    low, high = extent(group)
    low, high = min(low, anchor), max(high, anchor)
    start, members_ = _place(unit, group, low)
    site = unit.notes.site(SiteKind.ANCHORED, members_, anchor - low)
    unit.assembly.check_fixed(start, high - low, site, seems_aligned=high - low >= 4)


def _before_outermost_loop(body: Body, access: Access, origin: Value) -> int | None:
    """Of those around the access that do not change its origin."""
    graph, found = body.graph, None
    defined_in = graph.number.get(origin.block) if origin.opcode else None
    for loop in graph.loops_around(access.block):
        if defined_in in loop.blocks:
            break
        found = found if (preheader := graph.preheader(loop)) is None else preheader
    return found


def _start_extent(unit: Unit, body: Body, block: int, origin: Value) -> Value:
    """A `struct rz_extent` that knows of no byte yet."""
    builder = unit.builder.before(body.graph.blocks[0].first)
    learnt = builder.allocate(unit.module.pointer.array_of(3), 8)
    builder.before(body.graph.blocks[block].terminator)
    for offset in (0, 8, 16):
        builder.store(origin, builder.offset(learnt, offset), is_volatile=True)
    return learnt


def _check_against_shadow(unit: Unit, group: Group, origin: Value) -> None:
    (low, high), address, builder = extent(group), group[0].address, unit.builder
    start, members_ = _place(unit, group, low)
    if origin == address.base:
        offset = builder.total(address.terms, low)
    else:
        offset = builder.subtract(builder.word(start), builder.word(origin))
    site = unit.notes.site(SiteKind.DERIVED, members_)
    unit.assembly.check_derived(origin, offset, high - low, site)


def emit_other_markers(unit: Unit, body: Body) -> None:
    for access in body.accesses if body.markers else ():
        if access.instruction in body.markers and not access.is_write and _is_null(unit, access):
            # The program's own load is gone if nothing uses its value.
            unit.builder.before(access.instruction).load(
                unit.module.i8, access.pointer, is_volatile=True
            )
    for marker in body.other_markers:
        unit.builder.before(marker)
        if body.name_of(marker.callee) == members.MARKER:
            _check_member(unit, marker)
        else:
            origin = _origin(body, body.addresses.of(marker.operand(0)))
            _check_in_runtime(unit, origin if _may_be_object(origin) else marker.operand(0), marker)


def _is_null(unit: Unit, access: Access) -> bool:
    base, terms, offset = access.address
    is_number = base.operator == Opcode.INT_TO_PTR
    start = base.operand(0).integer if is_number else 0 if base == unit.module.null else None
    return start is not None and not terms and 0 <= start + offset < _PAGE


def _check_in_runtime(unit: Unit, origin: Value, marker: Value) -> None:
    is_write = unit.module.constant(unit.module.i32, marker.callee.name == MARKED_WRITE)
    unit.runtime.call(unit.builder, "check_derived", origin, *marker.arguments(), is_write)


def _check_member(unit: Unit, marker: Value) -> None:
    if unit.arrays.is_settled(marker):
        return
    module, builder = unit.module, unit.builder
    pointer, offset, length, number, use = marker.arguments()
    is_write, fixed = use.integer != members.Use.READ, length.integer or 0
    if number.integer is None:
        notes, limits = unit.member_tables
        limit = builder.load(module.i64, builder.offset(limits, builder.multiply(number, 8)))
    else:
        array = unit.arrays.arrays[number.integer]
        notes = unit.notes.variable(Variable(0, array.size, array.name, 0))
        limit = module.constant(module.i64, array.limit << MEMBER_NUMBER_BITS)
    if not 0 < fixed < 2**31:
        note = module.address_in(unit.notes.symbol, notes)
        if number.integer is None:
            note = builder.offset(note, builder.multiply(number, VARIABLE_NOTE_SIZE))
        limit = builder.binary(Opcode.LSHR, limit, MEMBER_NUMBER_BITS)
        writes = module.constant(module.i32, is_write)
        unit.runtime.call(builder, "check_member", pointer, offset, length, limit, writes, note)
        return
    if number.integer is None:
        kind, offset = SiteKind.CARRIED_BOUNDS, pack(builder, Bounds(offset, number))
        if fixed > 1:
            limit = builder.intrinsic("llvm.usub.sat", limit, fixed - 1 << MEMBER_NUMBER_BITS)
    else:
        kind, limit = (
            SiteKind.MEMBER_BOUNDS,
            module.constant(module.i64, max(array.limit - fixed + 1, 0)),
        )
    site = unit.notes.site(kind, [Member(0, fixed, is_write)], variable=notes)
    unit.assembly.check_bounds(pointer, offset, limit, site)

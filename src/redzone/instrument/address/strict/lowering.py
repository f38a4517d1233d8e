"""Turns markers into checks that also ask whether an access stays in its pointer's object.

For a small constant offset, the usual check is widened to take in the base: a red zone between
the two then shows. Any other offset is tested against the base's shadow, and if that cannot vouch
for it the runtime looks the object up.
"""

from redzone.abi.address import SiteKind
from redzone.analysis.addresses import Address
from redzone.analysis.steps import MARKED_WRITE, Access, Body
from redzone.instrument.address.notes import Member, Variable
from redzone.instrument.address.shadow import WIDEST_CHECK
from redzone.instrument.address.strict import members
from redzone.instrument.address.unit import Unit
from redzone.instrument.source import location_of
from redzone.llvm import Kind, Opcode, Value

_SMALLEST_RED_ZONE = 16
_MOST_STEPS = 24


def origin_if_far(body: Body, access: Access) -> Value | None:
    """The pointer to measure the access from, unless a check that includes its base will do."""
    origin = _origin(body, access.address)
    _, terms, offset = access.address
    is_near = not terms and max(offset + access.size, 0) - min(offset, 0) <= WIDEST_CHECK // 2
    return (
        None
        if (is_near and origin == access.address.base) or not _may_be_object(origin)
        else origin
    )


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


def emit_derived(unit: Unit, access: Access, origin: Value) -> None:
    builder = unit.builder.before(access.instruction, location_of(access))
    if access.size > WIDEST_CHECK:
        _check_in_runtime(unit, origin, access.instruction)
        return
    if origin == access.address.base:
        offset = builder.total(access.address.terms, access.address.offset)
    else:
        offset = builder.subtract(builder.word(access.pointer), builder.word(origin))
    site = unit.notes.site(SiteKind.DERIVED, [Member(0, access.size, access.is_write)])
    unit.assembly.check_derived(origin, offset, access.size, site)


def emit_other_markers(unit: Unit, body: Body) -> None:
    for marker in body.other_markers:
        unit.builder.before(marker)
        if body.name_of(marker.callee) == members.MARKER:
            _check_member(unit, marker)
        else:
            origin = _origin(body, body.addresses.of(marker.operand(0)))
            _check_in_runtime(unit, origin if _may_be_object(origin) else marker.operand(0), marker)


def _check_in_runtime(unit: Unit, origin: Value, marker: Value) -> None:
    is_write = unit.module.constant(unit.module.i32, marker.callee.name == MARKED_WRITE)
    unit.runtime.call(unit.builder, "check_derived", origin, *marker.arguments(), is_write)


def _check_member(unit: Unit, marker: Value) -> None:
    if members.is_settled(marker, unit.arrays):
        return
    module, builder = unit.module, unit.builder
    start, offset, length, number = marker.arguments()
    name, size, is_written = unit.arrays[number.integer or 0]
    variable = unit.notes.variable(Variable(0, size, name, 0))
    if 0 < (fixed := length.integer or 0) <= size < 2**31:
        site = unit.notes.site(
            SiteKind.MEMBER_BOUNDS, [Member(0, fixed, is_written)], variable=variable
        )
        unit.assembly.check_bounds(
            start, offset, module.constant(module.i64, size - fixed + 1), site
        )
    else:
        note, is_write = (
            module.address_in(unit.notes.symbol, variable),
            module.constant(module.i32, is_written),
        )
        unit.runtime.call(builder, "check_member", start, offset, length, is_write, note)

"""Plans the tests of one function."""

from collections.abc import Callable

from redzone.analysis.scopes import Scopes
from redzone.analysis.steps import Access, Body, Call, Step, Synchronisation
from redzone.instrument import masked
from redzone.instrument.race import calls, labels, loops, selection
from redzone.instrument.race.unit import Unit
from redzone.instrument.source import location_of
from redzone.llvm import Predicate, Value

_LARGEST_TESTED = 2**30


def instrument_function(unit: Unit, body: Body) -> Callable[[], None]:
    """Decide what the function needs. Calling the result makes the changes."""

    def synchronises(step: Step) -> bool:
        if isinstance(step, Call):
            return step.callee not in unit.nofree_nosync
        return isinstance(step, Synchronisation)

    scopes, options = Scopes(body), unit.options
    private = {
        alloca
        for alloca, local in scopes.fixed.items()
        if options.optimise_checks and unit.escapes.is_contained(body, alloca, local.size)[0]
    }
    accesses = selection.shareable(body, private)
    # Whether one of these counts is known only when it runs, so it stands for no other.
    vtable_stores = dict.fromkeys(
        a for a in accesses if a.is_write and selection.moves_vtable_pointer(body, a.instruction)
    )
    accesses = [access for access in accesses if access not in vtable_stores]
    hoisted: list[loops.Hoisted] = []
    if options.optimise_checks:
        accesses = selection.drop_repeats(body, accesses, synchronises)
    if options.optimise_checks and options.optimised:
        hoisted, accesses = loops.hoist(body, accesses, synchronises)

    def apply() -> None:
        if accesses or hoisted or vtable_stores or body.masked:
            filter_ = unit.assembly.prepare(body.function)
            for access in accesses:
                _test(unit, filter_, access, access.pointer)
            for access in vtable_stores:
                _test(unit, filter_, access, _pointer_if_changed(unit, body, access))
            for check in hoisted:
                loops.emit(unit, filter_, check)
            for call in body.masked:
                _test_lanes(unit, filter_, body, call)
        labels.add(unit, body, scopes, private)
        calls.adjust(unit, body)

    return apply


def _test(unit: Unit, filter_: Value, access: Access, pointer: Value) -> None:
    unit.builder.before(access.instruction, location_of(access))
    if access.size < _LARGEST_TESTED:  # libc makes a larger one, and is checked itself
        alignment = selection.alignment_of(access)
        unit.assembly.test(filter_, pointer, access.size, access.is_write, alignment)


def _unshared(unit: Unit, body: Body) -> Value:
    """An address to test in place of an access that is not made: it is this thread's alone."""
    return unit.builder.before(body.function.blocks()[0].first).allocate(unit.module.i64, 8)


def _pointer_if_changed(unit: Unit, body: Body, store: Access) -> Value:
    """A destructor stores its class's vtable pointer, even if that is there already."""
    instead = _unshared(unit, body)
    builder, stored = unit.builder.before(store.instruction), store.instruction.operand(0)
    differs = builder.compare(Predicate.NE, builder.load(stored.type, store.pointer), stored)
    return builder.select(differs, store.pointer, instead)


def _test_lanes(unit: Unit, filter_: Value, body: Body, call: Value) -> None:
    instead, builder = _unshared(unit, body), unit.builder
    if not (access := masked.take_apart(builder, body, call)):
        return
    if access.is_packed:
        length = access.packed_length(builder)
        loops.record_range(unit, access.where, length, access.size, access.is_write)
        return
    for pointer in access.pointers(builder, instead=instead):
        unit.assembly.test(filter_, pointer, access.size, access.is_write, alignment=1)

"""Plans the tests of one function."""

from collections.abc import Callable

from redzone.analysis.scopes import Scopes
from redzone.analysis.steps import Access, Body, Call, Step, Synchronisation
from redzone.instrument import masked
from redzone.instrument.race import calls, labels, loops, selection
from redzone.instrument.race.unit import Unit
from redzone.instrument.race.x86_64 import Frame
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
            frame = unit.assembly.prepare(body.function)
            for access in accesses:
                _test(unit, frame, access, access.pointer)
            for access in vtable_stores:
                _test(unit, frame, access, _pointer_if_changed(unit, frame, access))
            for check in hoisted:
                loops.emit(unit, frame, check)
            for call in body.masked:
                _test_lanes(unit, frame, body, call)
        labels.add(unit, body, scopes, private)
        calls.adjust(unit, body)

    return apply


def _test(unit: Unit, frame: Frame, access: Access, pointer: Value) -> None:
    unit.builder.before(access.instruction, location_of(access))
    if access.size < _LARGEST_TESTED:  # libc makes a larger one, and is checked itself
        alignment = selection.alignment_of(access)
        unit.assembly.test(frame, pointer, access.size, access.is_write, alignment)


def _pointer_if_changed(unit: Unit, frame: Frame, store: Access) -> Value:
    """A destructor stores its class's vtable pointer, even if that is there already."""
    builder, stored = unit.builder.before(store.instruction), store.instruction.operand(0)
    differs = builder.compare(Predicate.NE, builder.load(stored.type, store.pointer), stored)
    return builder.select(differs, store.pointer, frame.unshared)


def _test_lanes(unit: Unit, frame: Frame, body: Body, call: Value) -> None:
    builder = unit.builder
    if not (access := masked.take_apart(builder, body, call)):
        return
    if access.is_packed:
        length = access.packed_length(builder)
        loops.record_range(unit, frame, access.where, length, access.size, access.is_write)
        return
    for pointer in access.pointers(builder, instead=frame.unshared):
        unit.assembly.test(frame, pointer, access.size, access.is_write, alignment=1)

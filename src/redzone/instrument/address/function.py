"""Plans the checks of one function, from the cheapest that will do to the dearest."""

from collections.abc import Callable

from redzone.analysis.known import drop_known
from redzone.analysis.rechecks import plan_rechecks, signalling_stores
from redzone.analysis.sharing import Family, extent, share_shadow
from redzone.analysis.steps import Access, Body, Call, Lifetime, Step, Synchronisation
from redzone.instrument.address import bounds, calls, fill, frames, groups, loops, masked
from redzone.instrument.address.locals import Locals
from redzone.instrument.address.shadow import WIDEST_CHECK
from redzone.instrument.address.strict import lowering
from redzone.instrument.address.unit import Unit
from redzone.modes import UNINIT


def instrument_function(unit: Unit, body: Body) -> Callable[[], None]:
    """Decide what the function needs. Calling the result makes the changes."""
    locals_ = Locals(unit, body)
    compared, shadowed = bounds.sort_accesses(unit, body, locals_)

    def invalidates(step: Step) -> bool:
        if isinstance(step, Call):
            return step.callee not in unit.nofree_nosync
        if isinstance(step, Lifetime):
            return not step.begins and step.local in locals_.framed
        return isinstance(step, Synchronisation)

    def gather(accesses: list[Access]) -> list[Family]:
        if not options.optimise_checks or len(accesses) < 2:
            return [Family([[access]], *extent([access])) for access in accesses]
        merged = groups.merge(body, accesses, invalidates)
        return share_shadow(body, merged, invalidates, WIDEST_CHECK)

    options, unproved = unit.options, shadowed
    if options.optimise_checks and len(shadowed) > 1:
        shadowed = drop_known(body, shadowed, invalidates, signalling_stores(body))
    derived: dict[Access, None] = {}
    if options.strict:
        marked = (access for access in shadowed if access.instruction in body.markers)
        derived = dict.fromkeys(access for access in marked if lowering.is_far(body, access))
        shadowed = [access for access in shadowed if access not in derived]
    hoisted: list[loops.Hoisted] = []
    if options.optimise_checks and options.optimised and not options.strict:
        hoisted, shadowed = loops.hoist(body, shadowed, invalidates)
    rechecks = []
    if options.optimise_checks and options.optimised:
        rechecks = plan_rechecks(body, unproved, {*shadowed, *derived}, invalidates)
    families, far_families = gather(shadowed), gather([*derived])

    def apply() -> None:
        # Each goes just before its access, so what is emitted first runs first.
        for recheck in rechecks:
            loops.emit_recheck(unit, recheck)
        for access, known in compared:
            bounds.emit(unit, access, known)
        for family in families:
            groups.emit(unit, family)
        for check in hoisted:
            loops.emit(unit, check)
        extents = lowering.emit_derived(unit, body, far_families)
        lowering.emit_other_markers(unit, body)
        for instruction in body.masked:
            masked.emit(unit, body, instruction)
        calls.adjust(unit, body)
        if not options.strict and not body.function.has(UNINIT.mark):  # which fill every local
            fill.fill_strings(unit, body, locals_)
        frames.build(unit, body, locals_)
        for local in extents if locals_.framed else ():  # the function has a new entry block
            unit.builder.before(body.function.blocks()[0].first).move_here(local)

    return apply

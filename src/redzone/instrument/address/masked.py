"""Check the lanes that a masked vector access really touches.

A lane that is off is checked at address 0 instead, where the shadow is always clear.
"""

from redzone.analysis.steps import Body
from redzone.instrument.address.notes import Member, SiteKind
from redzone.instrument.address.unit import Unit
from redzone.llvm import Opcode, Predicate, Value


def emit(unit: Unit, body: Body, call: Value) -> None:
    module, builder = unit.module, unit.builder.before(call)
    name, arguments = body.name_of(call.callee), call.arguments()
    is_write = "store" in name or "scatter" in name
    if name.startswith("llvm.x86."):  # these take (pointer, mask, data), and test the sign
        where, data = arguments[0], arguments[-1] if is_write else call
        mask = builder.compare(Predicate.SLT, arguments[1], module.zero(arguments[1].type))
    else:
        data, where = (arguments[0], arguments[1]) if is_write else (call, arguments[0])
        mask = next(a for a in arguments[1 + is_write :] if a.type.is_vector)
    if module.pointer not in (where.type, where.type.is_vector and where.type.element):
        return
    size, lanes = module.stored_size_of(data.type.element), data.type.length

    if "expandload" in name or "compressstore" in name:  # the lanes that are on lie side by side
        bits = builder.cast(Opcode.BITCAST, mask, module.integer_type(lanes))
        length = builder.multiply(builder.word(builder.intrinsic("llvm.ctpop", bits)), size)
        unit.runtime.call(
            builder, "check_range", where, length, module.constant(module.i32, is_write)
        )
        return
    site = unit.notes.site(SiteKind.FIXED, [Member(0, size, is_write)])
    for lane in range(lanes):
        pointer = (
            builder.lane(where, lane)
            if where.type.is_vector
            else builder.offset(where, lane * size)
        )
        unit.assembly.check_fixed(
            builder.select(builder.lane(mask, lane), pointer, module.null), size, site
        )

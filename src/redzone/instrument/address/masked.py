"""Check the lanes that a masked vector access really touches.

A lane that is off is checked at address 0 instead, where the shadow is always clear.
"""

from redzone.abi.address import SiteKind
from redzone.analysis.steps import Body
from redzone.instrument.address.notes import Member
from redzone.instrument.address.unit import Unit
from redzone.instrument.masked import take_apart
from redzone.llvm import Value


def emit(unit: Unit, body: Body, call: Value) -> None:
    module, builder = unit.module, unit.builder
    if not (access := take_apart(builder, body, call)):
        return
    if access.is_packed:
        is_write = module.constant(module.i32, access.is_write)
        length = access.packed_length(builder)
        unit.runtime.call(builder, "check_range", access.where, length, is_write)
        return
    site = unit.notes.site(SiteKind.FIXED, [Member(0, access.size, access.is_write)])
    for pointer in access.pointers(builder, instead=module.null):
        unit.assembly.check_fixed(pointer, access.size, site)

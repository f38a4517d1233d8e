"""What calls need beyond the checks in the runtime's own versions of libc's functions."""

from redzone import libc
from redzone.abi.address import SiteKind
from redzone.analysis.effects import ends_program
from redzone.analysis.steps import Body
from redzone.instrument.address.notes import Member
from redzone.instrument.address.unit import Unit
from redzone.instrument.functions import keep_frame_during
from redzone.llvm import Global, Kind, Module, Opcode, Type, Value

_OF_32_BITS = ("int", "unsigned")


def adjust(unit: Unit, body: Body) -> None:
    for call in body.calls:
        instruction, callee = call.instruction, call.callee
        name = body.name_of(callee)
        if callee and not callee.is_declaration:
            continue
        row = libc.row_for(name)
        if row.may_report:
            keep_frame_during(instruction)
        if row.has("AT_CALLER"):
            _check_at_caller(unit, instruction, libc.row_for(row.plain_name))
        elif instruction.call_has("noreturn") and not ends_program(name):
            unit.runtime.call(unit.builder.before(instruction), "abandon_frames")
    for copy in body.library_copies:
        keep_frame_during(copy)
    for copy in body.fixed_copies:
        _check_apart(unit, body, copy)


def _check_at_caller(unit: Unit, call: Value, row: libc.Row) -> None:
    """A function of the program's own may have the name. The runtime tells, where we cannot."""
    assert row.signature
    module, arguments = unit.module, call.arguments()
    has_its_types = len(arguments) >= len(row.signature.parameters) and all(
        arguments[at].type == _type_for(module, each.type) for at, each in row.passed_by_caller
    )
    if not has_its_types or not Global(call.callee).is_declaration:
        return
    passed = [arguments[at] for at, _ in row.passed_by_caller]
    builder = unit.builder.before(call)
    is_pic = module.has_flag("PIC Level")
    callee = builder.word(call.callee) if is_pic else module.constant(module.i64, 0)
    if libc.concern_memory(row.before):
        unit.runtime.call(builder, f"before_{row.name}", *passed, callee)
    has_sequel = call.opcode == Opcode.CALL and not call.must_be_tail_call
    has_its_result = call.type == _type_for(module, row.signature.result)
    if libc.concern_memory(row.after) and has_sequel and has_its_result:
        builder = unit.builder.before(call.next, call.location)
        keep_frame_during(unit.runtime.call(builder, f"after_{row.name}", *passed, call, callee))


def _type_for(module: Module, in_c: str) -> Type:
    return module.pointer if "*" in in_c else module.i32 if in_c in _OF_32_BITS else module.i64


def _check_apart(unit: Unit, body: Body, copy: Value) -> None:
    """A short memcpy is expanded inline, so its overlap is tested here."""
    module = unit.module
    to, source, length = copy.arguments()[:3]
    size = length.integer or 0
    if not 1 < size < 2**30 or {to.type, source.type} != {module.pointer}:
        return
    if copy.metadata(module.metadata_kind("tbaa.struct")):
        return  # an assignment of a struct, which overlaps another exactly or not at all
    first, second = body.addresses.of(to), body.addresses.of(source)
    if first[:2] == second[:2] and abs(first.offset - second.offset) >= size:
        return
    if first.base != second.base and _are_distinct(first.base, second.base):
        return
    builder = unit.builder.before(copy)
    distance = builder.subtract(builder.word(to), builder.word(source))
    site = unit.notes.site(SiteKind.OVERLAP, [Member(0, size, True)])
    # Unsigned, this is `distance <= -size or distance >= size`.
    unit.assembly.check_bounds(
        to, builder.subtract(distance, size), module.constant(module.i64, 1 - 2 * size), site
    )


def _are_distinct(first: Value, second: Value) -> bool:
    def is_variable(base: Value) -> bool:
        return base.opcode == Opcode.ALLOCA or base.kind == Kind.GLOBAL_VARIABLE

    is_fresh = Opcode.ALLOCA in (first.opcode, second.opcode) and Kind.ARGUMENT in (
        first.kind,
        second.kind,
    )
    is_constant = second.kind == Kind.GLOBAL_VARIABLE and Global(second).is_constant
    return is_fresh or is_constant or (is_variable(first) and is_variable(second))

"""The events of a function's loads, stores and copies."""

from collections.abc import Iterator

from redzone import libc
from redzone.analysis.steps import Body
from redzone.instrument.runtime import Runtime
from redzone.instrument.type.events import Event, Verb
from redzone.instrument.type.layouts import Layouts
from redzone.instrument.type.tags import Tag, Tags
from redzone.instrument.type.variables import is_openmp_cast
from redzone.llvm import Builder, Kind, Opcode, Value

_MOVES = ("llvm.memmove", "memmove")


def of_loads_and_stores(body: Body, tags: Tags | None, layouts: Layouts) -> Iterator[Event]:
    """Without `tags`, the function is not checked. Its stores still take old types away."""
    module = body.module
    for access in body.accesses:
        instruction, opcode = access.instruction, access.instruction.opcode
        if opcode in (Opcode.CALL, Opcode.INVOKE, Opcode.CALLBR):
            continue
        tag: Tag | None = None
        if tags and opcode in (Opcode.LOAD, Opcode.STORE):
            tag = None if is_openmp_cast(body, access.address.base) else tags.of(instruction)
        if tag:
            layouts.learn(access.pointer, tag)
        elif not access.is_write:
            continue
        verb = (Verb.WRITE if access.is_write else Verb.READ) if tag else Verb.ERASE
        size, is_aligned = module.constant(module.i64, access.size), instruction.alignment > 1
        where = instruction, instruction.location
        yield Event(verb, access.pointer, size, *where, tag, is_aligned=is_aligned)


def _copies_bytes(name: str) -> bool:
    """As memcpy does, and with its parameters."""
    row = libc.row_for(name)
    parameters = tuple(row.parameter_names[:3])
    return any(e.name in ("COPIES", "MOVES") and e.arguments == parameters for e in row.before)


def of_copies(builder: Builder, body: Body, layouts: Layouts | None) -> Iterator[Event]:
    """They follow the copy, which libc may make. Only with `layouts` do they carry types."""
    written = (access.instruction for access in body.accesses if access.is_write)
    intrinsics = [instruction for instruction in written if instruction.opcode == Opcode.CALL]
    calls = [c.instruction for c in body.calls if _copies_bytes(body.name_of(c.callee))]
    for call in (*intrinsics, *body.library_copies, *calls):
        arguments = call.arguments()
        if call.opcode != Opcode.CALL or call.must_be_tail_call or len(arguments) < 3:
            continue
        to, source, length = arguments[:3]
        if to.type != body.module.pointer:
            continue
        event = Event(Verb.ERASE, to, builder.before(call).word(length), call.next, call.location)
        is_copy = source.type == body.module.pointer
        if layouts and is_copy and _may_take_type(body, to):
            event = _carrying(layouts, event, source)
        if event.verb == Verb.COPY and body.name_of(call.callee).startswith(_MOVES):
            # libc's would take the types from the source too, so the runtime makes this move.
            move = Runtime(body.module).call(builder, "type_move", to, event.size, source)
            move.add_to_call(body.module.attribute("nomerge"))
            move.forbid_tail_call()
            call.set_operand(2, body.module.zero(length.type))
        else:
            yield event


def _may_take_type(body: Body, to: Value) -> bool:
    """A copy into a member is the usual way to give that the bits of another type."""
    base = body.addresses.of(to).base
    is_member = to.operator == Opcode.GEP and to.indexed_type.is_struct and len(to.operands()) > 2
    return not is_member and base.opcode != Opcode.ALLOCA and base.kind != Kind.GLOBAL_VARIABLE


def _carrying(layouts: Layouts, event: Event, source: Value) -> Event:
    """A local's own layout will do, and lets it stay in registers."""
    if source.opcode != Opcode.ALLOCA:
        return event._replace(verb=Verb.COPY, source=source)
    layout = layouts.of_local(source, source.allocated_type)
    return event._replace(verb=Verb.CARRY, detail=layout) if layout else event

"""Places the markers, and takes away those that the optimiser proves needless."""

from collections.abc import Callable

from redzone.analysis.addresses import is_inside
from redzone.analysis.scopes import Scopes
from redzone.analysis.steps import MARKED_READ, MARKED_WRITE, Access, Body
from redzone.instrument.address.strict import exemption, members
from redzone.instrument.address.strict.carrying import Bounds, Carrier
from redzone.instrument.address.strict.copies import Transfer, transfers_of
from redzone.instrument.address.strict.members import Members, Use
from redzone.instrument.markers import declare_identity, declare_marker, optimise_around
from redzone.instrument.options import AddressOptions
from redzone.llvm import Builder, Function, Global, Kind, Module, Opcode, Value

Bodies = Callable[[Module], list[Body]]


def mark(module: Module, bodies_of: Bodies, options: AddressOptions) -> Members:
    """Returns the array members that markers refer to by number."""
    builder = Builder(module)
    rebase = declare_identity(module, exemption.REBASE)
    exempt = []
    for function in module.functions():
        is_exempt = exemption.take_verdict(
            module, function, keeps_checks=options.keeps_pointer_checks
        )
        if is_exempt and function.has("sanitize_address"):
            exempt.append(function)
        if not function.is_declaration:  # or an access through null would vanish with its path
            function.add(module.attribute("null_pointer_is_valid"))
    for function in exempt:
        exemption.rebase_arithmetic(builder, function, rebase)

    arrays, bodies = Members(module, options.whole_globals), bodies_of(module)
    carrier = Carrier(module, bodies, arrays)
    for body in bodies:
        copies = [*transfers_of(builder, body)]
        for transfer in (*(_as_transfer(module, a) for a in body.accesses), *copies):
            _mark_members(builder, body, transfer, arrays, carrier)
        for transfer in copies:
            _mark_transfer(builder, transfer)
    carrier.finish()

    functions = [body.function for body in bodies]
    _run_on(module, functions, "function(mem2reg)")  # so that pointers show where they came from
    for body in bodies_of(module):
        scopes = Scopes(body)
        for access in body.accesses:
            if access.instruction not in body.markers and not _is_settled(body, scopes, access):
                _mark_transfer(builder, _as_transfer(module, access))
        _drop_settled_members(body, arrays)
    for marker in filter(None, map(module.function, (MARKED_READ, MARKED_WRITE))):
        for call in marker.users():
            for step in members.root_of(call.operand(0))[1]:
                if step.opcode:  # out of bounds, `inbounds` would make the address poison
                    step.drop_promises()
    _run_on(module, functions, "function(dce)")
    return arrays


def optimise_marked(
    module: Module, arrays: Members, bodies_of: Bodies, optimise: Callable[[Module], Module]
) -> Module:
    def drop_settled(optimised: Module) -> int:
        return sum(
            _drop_settled_accesses(body) + _drop_settled_members(body, arrays)
            for body in bodies_of(optimised)
        )

    return optimise_around(module, optimise, drop_settled)


def remove(module: Module) -> None:
    for name in (MARKED_READ, MARKED_WRITE, members.MARKER, exemption.REBASE):
        if marker := module.function(name):
            for call in marker.users():
                if name == exemption.REBASE:
                    call.replace_with(call.operand(0))
                call.erase()
            marker.delete()


def _run_on(module: Module, functions: list[Function], pipeline: str) -> None:
    """Also on those that -O0 has closed to the optimiser."""
    closed = [function for function in functions if function.has("optnone")]
    for function in closed:
        function.remove("optnone")
    module.run_passes(pipeline)
    for function in closed:
        function.add(module.attribute("optnone"))


def _as_transfer(module: Module, access: Access) -> Transfer:
    length = module.constant(module.i64, access.size)
    return Transfer(access.instruction, access.pointer, length, access.is_write)


def _mark_members(
    builder: Builder, body: Body, transfer: Transfer, arrays: Members, carrier: Carrier
) -> None:
    module, (instruction, pointer, length, is_write) = builder.module, transfer
    if pointer.opcode == Opcode.ALLOCA or _is_struct_as_value(module, transfer):
        return
    found = [*filter(None, [carrier.bounds_of(body, pointer, instruction)])]
    for selection in arrays.selections(body, pointer):
        if way := members.distance(body, selection.start, pointer):
            number = module.constant(module.i64, arrays.number_of(selection))
            found.append(Bounds(builder.before(instruction).total(way.terms, way.offset), number))
    for offset, number in found:
        use = Use.CLEAR if _clears(body, instruction) else Use.WRITE if is_write else Use.READ
        arguments = pointer, offset, length, number, module.constant(module.i64, use)
        _call_marker(builder.before(instruction), members.MARKER, *arguments)


def _is_struct_as_value(module: Module, transfer: Transfer) -> bool:
    """A global struct is assigned, passed and returned with no `&` in the source."""
    variable = Global(transfer.pointer)
    return variable.kind == Kind.GLOBAL_VARIABLE and (
        transfer.instruction.opcode in (Opcode.LOAD, Opcode.STORE)
        or not variable.value_type.is_sized
        or transfer.length.integer == module.size_of(variable.value_type)
    )


def _clears(body: Body, call: Value) -> bool:
    name = body.name_of(call.callee) if call.opcode == Opcode.CALL else ""
    return "bzero" in name or ("memset" in name and call.operand(1).integer == 0)


def _mark_transfer(builder: Builder, transfer: Transfer) -> None:
    builder.before(transfer.instruction)
    _call_marker(
        builder,
        MARKED_WRITE if transfer.is_write else MARKED_READ,
        transfer.pointer,
        transfer.length,
    )


def _call_marker(builder: Builder, name: str, *arguments: Value) -> None:
    builder.call(declare_marker(builder.module, name, arguments), *arguments)


def _is_settled(body: Body, scopes: Scopes, access: Access) -> bool:
    base = access.address.base
    if local := scopes.fixed.get(base):
        return is_inside(access.address, access.size, local.size) and scopes.is_alive(
            base, access.instruction
        )
    is_scalar = (
        base.kind == Kind.GLOBAL_VARIABLE
        and Global(base).value_type.is_sized
        and not access.address.terms
    )
    return (
        is_scalar
        and not Global(base).value_type.is_array
        and is_inside(access.address, access.size, body.module.size_of(Global(base).value_type))
    )


def _drop_settled_accesses(body: Body) -> int:
    scopes = Scopes(body)
    marked = (access for access in body.accesses if access.instruction in body.markers)
    return _erase([a.instruction for a in marked if _is_settled(body, scopes, a)])


def _drop_settled_members(body: Body, arrays: Members) -> int:
    marked = (call for call in body.other_markers if body.name_of(call.callee) == members.MARKER)
    return _erase([call for call in marked if arrays.is_settled(call)])


def _erase(calls: list[Value]) -> int:
    for call in calls:
        call.erase()
    return len(calls)

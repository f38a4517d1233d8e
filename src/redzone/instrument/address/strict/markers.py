"""Places the markers, and takes away those that the optimiser proves needless."""

from collections.abc import Callable

from redzone.analysis.addresses import is_inside
from redzone.analysis.scopes import Scopes
from redzone.analysis.steps import MARKED_READ, MARKED_WRITE, Access, Body
from redzone.instrument.address.strict import exemption, members
from redzone.instrument.address.strict.copies import Transfer, transfers_of
from redzone.instrument.markers import declare_identity, declare_marker, optimise_around
from redzone.instrument.options import AddressOptions
from redzone.llvm import Builder, Function, Global, Kind, Module, Opcode, Value

Bodies = Callable[[Module], list[Body]]


def mark(module: Module, bodies_of: Bodies, options: AddressOptions) -> list[members.Array]:
    """Returns the array members that markers refer to by number."""
    functions = [body.function for body in bodies_of(module)]
    exempt = [
        f
        for f in module.functions()
        if exemption.take_verdict(module, f, keeps_checks=options.keeps_pointer_checks)
        and f.has("sanitize_address")
    ]
    _run_on(module, functions, "function(mem2reg)")  # so that pointers show where they came from
    builder = Builder(module)
    rebase = declare_identity(module, exemption.REBASE)
    for function in exempt:
        exemption.rebase_arithmetic(builder, function, rebase)

    arrays: list[members.Array] = []
    for body in bodies_of(module):
        scopes = Scopes(body)
        settled = {a for a in body.accesses if _is_settled(body, scopes, a)}
        fixed = [
            (
                Transfer(a.instruction, a.pointer, module.constant(module.i64, a.size), a.is_write),
                a in settled,
            )
            for a in body.accesses
        ]
        for transfer, is_settled in (*fixed, *((t, False) for t in transfers_of(builder, body))):
            if not is_settled:
                _mark_transfer(builder, transfer)
            for array, start, offset in members.enclosing(builder, body, transfer):
                number = module.constant(module.i64, len(arrays))
                arrays.append(array)
                _call_marker(builder, members.MARKER, start, offset, transfer.length, number)
    _run_on(module, functions, "function(dce)")
    return arrays


def optimise_marked(
    module: Module,
    arrays: list[members.Array],
    bodies_of: Bodies,
    optimise: Callable[[Module], Module],
) -> Module:
    def drop_settled(optimised: Module) -> int:
        return sum(_drop_settled(body, arrays) for body in bodies_of(optimised))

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


def _mark_transfer(builder: Builder, transfer: Transfer) -> None:
    step = transfer.pointer
    while step.opcode == Opcode.GEP:  # out of bounds, `inbounds` would make the address poison
        step.drop_promises()
        step = step.operand(0)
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


def _drop_settled(body: Body, arrays: list[members.Array]) -> int:
    scopes = Scopes(body)
    settled = [
        a.instruction
        for a in body.accesses
        if a.instruction in body.markers and _is_settled(body, scopes, a)
    ]
    settled += [
        call
        for call in body.other_markers
        if body.name_of(call.callee) == members.MARKER and members.is_settled(call, arrays)
    ]
    for call in settled:
        call.erase()
    return len(settled)

"""Compare an index with its object's size, where the function can see the object.

    char name[16];
    name[i] = 0;        ->    check i < 16

That catches a jump over the red zone. For a live local, or a global that is defined here, it
replaces the shadow check, unless the variable may be poisoned or not yet constructed. An index that
is computed from a difference of pointers is left to the shadow, since real code moves pointers from
one buffer to another that way.
"""

from typing import NamedTuple

from redzone.abi.address import SiteKind
from redzone.analysis.addresses import Address, is_inside
from redzone.analysis.steps import Access, Body
from redzone.instrument.address.globals import describe_global
from redzone.instrument.address.locals import Locals
from redzone.instrument.address.notes import Member
from redzone.instrument.address.unit import Unit
from redzone.instrument.source import location_of
from redzone.llvm import Global, Kind, Opcode, Value

# The arguments whose product is the size of the block.
_SIZE_ARGUMENTS = {
    "malloc": (0,),
    "calloc": (0, 1),
    "realloc": (1,),
    "_Znwm": (0,),
    "_Znam": (0,),
    "aligned_alloc": (1,),
}
_ARITHMETIC = {
    Opcode.ADD,
    Opcode.SUB,
    Opcode.ASHR,
    Opcode.SEXT,
    Opcode.ZEXT,
    Opcode.TRUNC,
    Opcode.SDIV,
    Opcode.MUL,
    Opcode.SHL,
}
_LARGEST_MEMBER = 2**31


class Known(NamedTuple):
    """An object whose size is `size` times each of `factors`."""

    kind: int
    size: int
    factors: tuple[Value, ...] = ()
    variable: int = 0


def sort_accesses(
    unit: Unit, body: Body, locals_: Locals
) -> tuple[list[tuple[Access, Known]], list[Access]]:
    """The accesses to compare with their object, and those to check against the shadow."""
    objects = _Objects(unit, body, locals_)
    compared, shadowed = [], []
    for access in body.accesses:
        if unit.options.strict and access.instruction not in body.markers:
            if objects.is_unsafe_in_bounds(access):  # which the markers were too early to know
                shadowed.append(access)
            continue
        base = access.address.base
        size = objects.size_of_variable(base)
        is_proved = size is not None and is_inside(access.address, access.size, size)
        is_compared = False
        if (
            not is_proved
            and access.size < _LARGEST_MEMBER
            and (known := objects.to_compare_with(access))
        ):
            compared.append((access, known))
            is_compared = size is not None
        is_contained = base in locals_.fixed and base not in locals_.framed
        is_settled = (is_proved or is_compared) and locals_.is_alive(base, access.instruction)
        if not (is_settled and (is_contained or objects.trusts_bounds(access))):
            shadowed.append(access)
    return compared, shadowed


class _Objects:
    def __init__(self, unit: Unit, body: Body, locals_: Locals) -> None:
        self._unit = unit
        self._body = body
        self._locals = locals_
        self._globals: dict[Value, Global | None] = {}

    def _global(self, base: Value) -> Global | None:
        if base not in self._globals:
            variable = base
            if base.opcode == Opcode.CALL and self._body.name_of(base.callee).startswith(
                "llvm.threadlocal.address"
            ):
                variable = base.operand(0)
            is_sized = (
                variable.kind == Kind.GLOBAL_VARIABLE and Global(variable).value_type.is_sized
            )
            self._globals[base] = Global(variable) if is_sized else None
        return self._globals[base]

    def size_of_variable(self, base: Value) -> int | None:
        """The least size of the local or the global that starts at `base`, if that is certain."""
        if local := self._locals.fixed.get(base):
            return local.size
        variable = self._global(base)
        if variable and self._unit.globals.is_as_declared(variable):
            return self._unit.module.size_of(variable.value_type)
        return None

    def trusts_bounds(self, access: Access) -> bool:
        """Whether it is enough that the access lies inside its live variable."""
        unit, (base, terms, _) = self._unit, access.address
        variable = self._global(base) or base
        return (
            unit.options.optimise_checks
            and variable not in unit.dynamic_globals
            and not unit.poisoning.may_affect(variable, is_indexed=bool(terms))
        )

    def is_unsafe_in_bounds(self, access: Access) -> bool:
        """Whether it lies inside a variable as that is declared, and still needs a check."""
        base = access.address.base
        if local := self._locals.framed.get(base):
            size, is_certain = local.size, True
        elif variable := self._global(base):
            size = self._unit.module.size_of(variable.value_type)
            is_certain = self._unit.globals.is_as_declared(variable)
        else:
            return False
        is_safe = is_certain and self.trusts_bounds(access)
        return not is_safe and is_inside(access.address, access.size, size)

    def to_compare_with(self, access: Access) -> Known | None:
        base, notes = access.address.base, self._unit.notes
        if local := self._locals.fixed.get(base):
            if base in self._locals.framed and self._is_relocated(access.address):
                return None
            return Known(
                SiteKind.LOCAL_BOUNDS,
                local.size,
                variable=notes.variable(self._locals.describe(base, 0, local.size)),
            )
        if variable := self._global(base):
            if not self._unit.globals.has_final_size(variable) or self._is_relocated(
                access.address
            ):
                return None
            described = describe_global(self._unit, variable, 0)
            return Known(SiteKind.GLOBAL_BOUNDS, described.size, variable=notes.variable(described))
        known = self._dynamic_object(self._body.scalars.stored_value(base))
        if not known or self._is_relocated(access.address):
            return None
        is_proved = not known.factors and is_inside(access.address, access.size, known.size)
        return None if is_proved else known

    def _dynamic_object(self, start: Value) -> Known | None:
        opcode = start.opcode
        if opcode == Opcode.ALLOCA and start not in self._locals.fixed:
            size, factors = self._unit.module.size_of(start.allocated_type), [start.operand(0)]
        elif opcode in (Opcode.CALL, Opcode.INVOKE) and (
            positions := _SIZE_ARGUMENTS.get(self._body.name_of(start.callee))
        ):
            arguments = start.arguments()
            if len(arguments) <= positions[-1] or any(
                arguments[p].type != self._unit.module.i64 for p in positions
            ):
                return None  # the program's own function of that name
            size, factors = 1, [arguments[position] for position in positions]
        else:
            return None
        for factor in factors:
            size *= 1 if factor.integer is None else factor.integer
        return Known(
            SiteKind.DYNAMIC_BOUNDS, size % 2**64, tuple(f for f in factors if f.integer is None)
        )

    def _is_relocated(self, address: Address) -> bool:
        return not self._unit.options.strict and any(
            self._is_difference(index, 6) for index, _ in address.terms
        )

    def _is_difference(self, value: Value, depth: int) -> bool:
        value = self._body.scalars.stored_value(value)
        operator = value.operator
        if operator in (Opcode.PTR_TO_INT, Opcode.PTR_TO_ADDR):
            return True
        return (
            depth > 0
            and operator in _ARITHMETIC
            and any(self._is_difference(o, depth - 1) for o in value.operands())
        )


def emit(unit: Unit, access: Access, known: Known) -> None:
    module = unit.module
    builder = unit.builder.before(access.instruction, location_of(access))
    base, terms, constant = access.address
    offset = builder.total(terms, constant)
    if known.factors:
        size = module.constant(module.i64, known.size)
        for factor in known.factors:
            size = builder.multiply(builder.word(factor), size)
        limit = builder.intrinsic("llvm.usub.sat", size, access.size - 1)
    else:
        limit = module.constant(module.i64, max(0, known.size - access.size + 1))
    site = unit.notes.site(
        known.kind, [Member(0, access.size, access.is_write)], variable=known.variable
    )
    # The name of a loaded base may be a load on another path.
    is_loaded = base.opcode == Opcode.LOAD
    start = builder.offset(access.pointer, builder.multiply(offset, -1)) if is_loaded else base
    unit.assembly.check_bounds(start, offset, limit, site)

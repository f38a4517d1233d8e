"""Give each local contents that the optimiser must keep, as it would fold away an undefined value.

                                        before the optimiser            after it
    int count;                          count = unset.count             phi(pattern, 1)
    struct header h;            ->      memcpy(&h, unset.h)             fill(&h.version, 4)
    h.magic = 7; if (c) count = 1;      h.magic = 7; ...

Each `unset` is a variable that is only declared. So what the program overwrites costs nothing, and
what is left over names its local and the offset there.
"""

from collections.abc import Iterator
from typing import NamedTuple

from redzone.abi.uninit import UNINIT_ORIGIN_SIZE
from redzone.analysis.addresses import Addresses
from redzone.analysis.scalars import uses_if_scalar
from redzone.instrument import Optimise
from redzone.instrument.functions import checked_functions
from redzone.instrument.locals import declaration_of, define_note
from redzone.instrument.lto import call_library_instead
from redzone.instrument.runtime import Runtime
from redzone.instrument.source import ir_name_of_local, name_of_local
from redzone.instrument.uninit.memory import LONGEST_INLINE, is_inline_comparison
from redzone.llvm import Builder, Function, Global, Linkage, Module, Opcode, Predicate, Value
from redzone.llvm.debug import Declaration
from redzone.modes import UNINIT

FILL = "redzone.fill"  # stands for a fill, given where and how long
BOOL = "redzone.bool"  # the metadata of a bool's load

_COPIES = ("llvm.memcpy.p0", "llvm.memmove.p0")
_FURTHEST_FIRST_STORE = 64  # instructions from the start of a scope
_LARGEST_VALUE = 8


class Origin(NamedTuple):
    """A part of a local."""

    record: Value  # its `struct rz_local_origin`
    offset: int
    size: int  # of the whole local, or 0 if that varies


class _Local(NamedTuple):
    name: str
    size: int
    declared: Declaration


class UnsetLocals:
    def __init__(self) -> None:
        self.values: dict[Value, Origin] = {}  # loads of a pattern
        self.fills: dict[Value, Origin] = {}  # calls of FILL
        self._locals: list[_Local] = []

    def optimise(self, module: Module, optimise: Optimise) -> Module:
        names, builder = module.names(), Builder(module)
        for function in checked_functions(module, UNINIT.mark):
            for instruction in [i for block in function.blocks() for i in block.instructions()]:
                if (opcode := instruction.opcode) == Opcode.ALLOCA:
                    self._mark(builder, function, instruction, names)
                elif opcode == Opcode.TRUNC and instruction.type == module.i1:
                    _admit_any_bool(builder, instruction)
        module = optimise(module)
        self._lower(module)
        _leave_to_libc(module)
        return module

    def _mark(
        self, builder: Builder, function: Function, local: Value, names: dict[Value, str]
    ) -> None:
        module, type_, count = builder.module, local.allocated_type, local.operand(0)
        size = module.size_of(type_) * (count.integer or 0)
        uses = uses_if_scalar(local, names)
        if uses is not None and "." in ir_name_of_local(module, local):
            return  # a parameter, or a temporary of clang's
        starts = [
            user
            for user in local.users()
            if user.opcode == Opcode.CALL
            and names.get(user.callee, "").startswith("llvm.lifetime.start")
        ]
        if not starts and function.has("presplitcoroutine"):
            return  # its frame does not exist yet
        starts = [start for start in starts or [local] if not _is_set_at_once(start, uses or {})]
        if not starts or (count.integer is not None and not size):
            return
        name = f"redzone.unset.{len(self._locals)}"
        unset = module.declare_variable(name, module.i8.array_of(size), Linkage.EXTERNAL)
        unset.set_alignment(16)
        declared = declaration_of(module, function, starts[0].location)
        self._locals.append(_Local(name_of_local(module, local), size, declared))
        for start in starts:
            builder.before(_after_allocas(start), start.location)
            if uses is not None:
                builder.store(builder.load(type_, unset), local).set_alignment(local.alignment)
            else:
                length = builder.multiply(builder.word(count), module.size_of(type_))
                builder.copy(local, unset, length)

    def _lower(self, module: Module) -> None:
        variables = (module.variable(f"redzone.unset.{n}") for n in range(len(self._locals)))
        addresses, left = Addresses(module), []
        for variable, local in zip(variables, self._locals, strict=True):
            if variable:
                left.append((variable, local, [*_uses_of(variable, addresses)]))
        used = [(local, uses) for _, local, uses in left if uses]
        table = _define_origins(module, [local for local, _ in used]) if used else None
        builder, names = Builder(module), module.names()
        for number, (local, uses) in enumerate(used):
            assert table
            record = module.address_in(table, number * UNINIT_ORIGIN_SIZE)
            for user, pointer in uses:
                origin = Origin(record, addresses.of(pointer).offset, local.size)
                self._lower_use(builder, user, pointer, origin, names)
        for variable, _, _ in left:
            variable.replace_with(module.null)
            variable.delete()

    def _lower_use(
        self, builder: Builder, user: Value, pointer: Value, origin: Origin, names: dict[Value, str]
    ) -> None:
        module, opcode = builder.module, user.opcode
        if opcode == Opcode.CALL and names.get(user.callee, "").startswith(_COPIES):
            self._fill(builder.before(user), user.operand(0), user.operand(2), origin)
            user.erase()
        elif opcode == Opcode.LOAD and module.stored_size_of(user.type) <= _LARGEST_VALUE:
            size = module.constant(module.i64, module.stored_size_of(user.type))
            for store in user.users():
                is_stored = store.opcode == Opcode.STORE and store.operand(1) != user
                if is_stored and not _is_scalar(store.operand(1), names) and not store.is_atomic:
                    self._fill(builder.before(store), store.operand(1), size, origin)
                    store.erase()
            user.set_operand(0, origin.record)
            user.set_alignment(1)
            user.set_metadata(module.metadata_kind("nosanitize"), module.node())
            self.values[user] = origin
        else:
            whole = module.constant(module.i64, origin.size or LONGEST_INLINE)
            builder.before(Function(user.block.function).blocks()[0].first)
            room = builder.allocate(module.i8.array_of(origin.size or LONGEST_INLINE), 16)
            self._fill(builder, room, whole, origin._replace(offset=0))
            part = builder.offset(room, origin.offset)
            for index, operand in enumerate(user.operands()):
                if operand == pointer:
                    user.set_operand(index, part)

    def _fill(self, builder: Builder, to: Value, size: Value, origin: Origin) -> None:
        module = builder.module
        type_ = module.i8.returned_from(module.pointer, module.i64)
        fill = module.function(FILL) or module.add_function(FILL, type_, Linkage.EXTERNAL)
        self.fills[builder.call(fill, to, builder.word(size))] = origin


def _admit_any_bool(builder: Builder, truncation: Value) -> None:
    """Taking an unset one for 0 or 1, the optimiser would let its other bits spill into others."""
    module = builder.module
    if (load := truncation.operand(0)).opcode == Opcode.LOAD and load.type == module.i8:
        load.set_metadata(module.metadata_kind("range"), None)
        load.set_metadata(module.metadata_kind("noundef"), None)
        load.set_metadata(module.metadata_kind(BOOL), module.node())
        truncation.replace_with(builder.before(truncation).compare(Predicate.NE, load, 0))
        truncation.erase()


def _is_set_at_once(start: Value, uses: dict[Value, int]) -> bool:
    instruction = start.next
    for _ in range(_FURTHEST_FIRST_STORE if uses else 0):
        if not instruction or instruction in uses:
            break
        instruction = instruction.next
    return uses.get(instruction) == Opcode.STORE


def _after_allocas(instruction: Value) -> Value:
    while (instruction := instruction.next).opcode == Opcode.ALLOCA:
        pass
    return instruction


def _is_scalar(pointer: Value, names: dict[Value, str]) -> bool:
    return pointer.opcode == Opcode.ALLOCA and uses_if_scalar(pointer, names) is not None


def _uses_of(pointer: Value, addresses: Addresses) -> Iterator[tuple[Value, Value]]:
    """Each instruction that uses the variable, with its pointer at a constant offset into that."""
    for user in dict.fromkeys(pointer.users()):
        if user.operator == Opcode.GEP and not addresses.of(user).terms:
            yield from _uses_of(user, addresses)
        elif user.opcode:
            yield user, pointer


def _define_origins(module: Module, locals_: list[_Local]) -> Global:
    """The runtime fills in their patterns."""
    blank = [module.zero(module.i64)] * (UNINIT_ORIGIN_SIZE // 8 - 1)
    records = [module.struct(*blank, define_note(module, *local)) for local in locals_]
    contents = module.array(records[0].type, records)
    table = module.define_variable("redzone.origins", contents, is_constant=False)
    count = module.constant(module.i64, len(records))
    Runtime(module).call_when_loaded("uninit_register", table, count)
    return table


def _leave_to_libc(module: Module) -> None:
    """What is not worth doing inline must reach libc, which the code generator might not call."""
    for function, name in module.names().items():
        if name.startswith((*_COPIES, "llvm.memset.p0")):
            verb = name.split(".")[1]
            for call in function.users():
                size = call.operand(2).integer or 0
                is_plain = verb == "memset" or call.operand(1).type == module.pointer
                if is_plain and size > LONGEST_INLINE * (verb != "memmove"):
                    call_library_instead(module, call, verb)
        elif name in ("memcmp", "bcmp"):
            for call in function.users():
                if call.opcode == Opcode.CALL and not is_inline_comparison(name, call.arguments()):
                    call.add_to_call(module.attribute("nobuiltin"))

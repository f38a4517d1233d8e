"""Tell the runtime of each atomic operation and fence, with its memory order.

                                    stripe = atomic_begin(p)
    old = atomicrmw add p     ->    old = atomicrmw add p
                                    atomic_end(stripe, p, size, READS | WRITES, order)

A small load is replaced by a call. checkers/race/atomics.c is the other end.
"""

import re

from redzone.abi.race import Atomic
from redzone.analysis.addresses import Addresses
from redzone.analysis.steps import Body
from redzone.instrument.race.selection import is_counter
from redzone.instrument.race.unit import Unit
from redzone.llvm import Builder, Opcode, Predicate, Value
from redzone.llvm.enums import Ordering

_OPERATIONS = {Opcode.LOAD: Atomic.READS, Opcode.STORE: Atomic.WRITES}
_C_ORDERS = {
    Ordering.ACQUIRE: 2, Ordering.RELEASE: 3, Ordering.ACQUIRE_RELEASE: 4, Ordering.SEQUENTIAL: 5,
}  # fmt: skip
# libatomic's, for the sizes that the processor lacks. Those without a suffix take the size first.
_LIBRARY_CALL = re.compile(
    r"__atomic_(load|store|exchange|compare_exchange|fetch_[a-z]+|[a-z]+_fetch)(?:_(\d+))?"
)


def instrument(unit: Unit, body: Body, *, is_checked: bool) -> None:
    flags = 0 if is_checked else Atomic.UNCHECKED
    for instruction in body.atomics:
        _instruction(unit, instruction, flags)
    for call in body.calls:
        name, instruction = body.name_of(call.callee), call.instruction
        if instruction.opcode != Opcode.CALL or instruction.must_be_tail_call:
            continue
        if match := _LIBRARY_CALL.fullmatch(name):
            _library_call(unit, instruction, match[1], match[2], flags)
        elif name in ("dlopen", "dlmopen"):
            unit.runtime.call(_after(unit, instruction), "after_dlopen")


def _after(unit: Unit, instruction: Value) -> Builder:
    return unit.builder.before(instruction.next, instruction.location)


def _number(unit: Unit, value: int) -> Value:
    return unit.module.constant(unit.module.i32, value)


def _instruction(unit: Unit, instruction: Value, flags: int) -> None:
    module, opcode = unit.module, instruction.opcode
    order, order_of_failure = (_number(unit, _C_ORDERS.get(o, 0)) for o in instruction.orderings)
    if opcode == Opcode.FENCE:
        unit.runtime.call(unit.builder.before(instruction), "atomic_fence", order)
        return
    pointer = instruction.operand(int(opcode == Opcode.STORE))
    # Nothing remembered of addresses holds, as earlier loads may have been replaced by now.
    if pointer.type != module.pointer or is_counter(Addresses(module).of(pointer).base):
        return
    value = instruction if opcode == Opcode.LOAD else instruction.operand(opcode != Opcode.STORE)
    bytes_ = module.stored_size_of(value.type)
    size = module.constant(module.i64, bytes_)
    operation = _number(unit, _OPERATIONS.get(opcode, Atomic.UPDATES) | flags)
    if opcode == Opcode.LOAD and bytes_ <= min(8, instruction.alignment):
        _replace_load(unit, instruction, pointer, size, operation, order)
        return
    stripe = _begin(unit, instruction, pointer)
    builder = _after(unit, instruction)
    if opcode == Opcode.CMPXCHG:
        has_succeeded = builder.field(instruction, 1)
        operation = builder.select(has_succeeded, operation, Atomic.READS | flags)
        order = builder.select(has_succeeded, order, order_of_failure)
    unit.runtime.call(builder, "atomic_end", stripe, pointer, size, operation, order)


def _begin(unit: Unit, instruction: Value, pointer: Value) -> Value:
    builder = unit.builder.before(instruction)
    return unit.runtime.call(builder, "atomic_begin", pointer, returns=unit.module.pointer)


def _replace_load(unit: Unit, load: Value, *arguments: Value) -> None:
    module, builder = unit.module, unit.builder.before(load)
    word = unit.runtime.call(builder, "atomic_load", *arguments, returns=module.i64)
    bits = builder.cast(Opcode.TRUNC, word, module.integer_type(8 * module.size_of(load.type)))
    is_pointer = load.type == module.pointer
    conversion = Opcode.INT_TO_PTR if is_pointer else Opcode.BITCAST
    load.replace_with(builder.cast(conversion, bits, load.type))
    load.erase()


def _library_call(unit: Unit, call: Value, name: str, suffix: str | None, flags: int) -> None:
    module, arguments = unit.module, call.arguments()
    if suffix:
        arguments.insert(0, module.constant(module.i64, int(suffix)))
    types = [argument.type for argument in (*arguments[:2], *arguments[2:][-1:])]
    if types != [module.i64, module.pointer, module.i32]:
        return
    size, pointer, *_, order = arguments
    kind = {"load": Atomic.READS, "store": Atomic.WRITES}.get(name, Atomic.UPDATES)
    operation = _number(unit, kind | flags)
    stripe = _begin(unit, call, pointer)
    builder = _after(unit, call)
    if name == "compare_exchange":
        has_succeeded = builder.compare(Predicate.NE, call, 0)
        operation = builder.select(has_succeeded, operation, Atomic.READS | flags)
        order = builder.select(has_succeeded, arguments[-2], order)
    unit.runtime.call(builder, "atomic_end", stripe, pointer, size, operation, order)

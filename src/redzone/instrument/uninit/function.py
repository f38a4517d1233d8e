"""Instruments each function, one instruction after another.

A function that is exempt from the checks still clears the shadow of what it stores.
"""

from redzone.abi.uninit import UNINIT_IS_BOOL, UNINIT_NEEDS_ALL, Errand
from redzone.abi.uninit import Use as Purpose
from redzone.instrument.functions import changeable_functions, keep_frame_during
from redzone.instrument.uninit import calls
from redzone.instrument.uninit.callees import Role
from redzone.instrument.uninit.flow import COMPARED, SENT, Flow, SureUse, Use, place_after
from redzone.instrument.uninit.memory import LONGEST_INLINE, is_inline_comparison
from redzone.instrument.uninit.scopes import clear_ended_locals
from redzone.instrument.uninit.unit import Unit
from redzone.instrument.uninit.unset import FILL, UnsetLocals
from redzone.instrument.uninit.values import Values
from redzone.instrument.uninit.x86_64 import Symbol
from redzone.llvm import Function, Location, Module, Opcode, Predicate, Value

_VA_LIST_SIZE = 24


def instrument_functions(module: Module, unset: UnsetLocals, *, is_optimised: bool) -> list[Value]:
    """Returns the locals that it has added."""
    unit, added = Unit(module, unset, is_optimised=is_optimised), []
    for function in changeable_functions(module):
        if (
            not function.has("disable_sanitizer_instrumentation")
            and function.name[:8] != "redzone."
        ):
            added += _Instrumenter(unit, function).run()
    if fill := module.function(FILL):
        for call in fill.users():
            call.erase()
        fill.delete()
    return added


class _Instrumenter:
    def __init__(self, unit: Unit, function: Function) -> None:
        self._unit = unit
        self._function = function
        self._flow = Flow(unit, function)
        self._values = Values(unit, self._flow)
        self._copied = set(self._flow.raw_copies.values())
        self._raw: dict[Value, Value] = {}
        self._known_set: dict[Value, int] = {}  # how many bytes at a pointer have a shadow of 0

    def run(self) -> list[Value]:
        unit, flow, function = self._unit, self._flow, self._function
        unit.builder.before(flow.instructions[0][0][0], unit.module.location_of(function))
        self._values.begin(function)
        copies = calls.receive_copies(unit, function)
        for instructions in flow.instructions:
            unit.memory.forget_addresses()
            self._known_set.clear()
            for instruction, opcode in instructions:
                self._visit(instruction, opcode)
        self._values.finish_phis()
        clear_ended_locals(unit, flow, copies)
        return self._values.added_locals

    def _visit(self, instruction: Value, opcode: int) -> None:
        flow, builder, sent = self._flow, self._unit.builder, []
        for use in flow.uses.get(instruction, ()):
            if use.purpose == SENT:
                sent.append(use.value)
            elif use.value in flow.may_be_unset or use.value in flow.may_be_pattern:
                builder.before(instruction, _line_of(instruction, use.value))
                self._check_pointers(use)
                self._check(use)
        if opcode == Opcode.LOAD:
            self._load(instruction)
        elif opcode == Opcode.STORE:
            self._store(instruction, is_sent=bool(sent))
        elif opcode in (Opcode.CMPXCHG, Opcode.ATOMIC_RMW):
            builder.before(instruction)
            self._clear(instruction.operand(0), instruction.operand(1))
        elif opcode == Opcode.RET and sent:
            builder.before(instruction)
            calls.return_mask(self._unit, self._values, sent[0])
        elif opcode in (Opcode.CALL, Opcode.INVOKE, Opcode.CALLBR):
            builder.before(instruction)
            self._known_set.clear()
            self._call(instruction, opcode, sent)
        elif instruction in flow.needed and opcode != Opcode.ALLOCA:
            builder.before(instruction)
            if opcode == Opcode.PHI:
                self._values.start_phi(instruction)
            else:
                self._values.derive(instruction, opcode)

    def _check_pointers(self, use: Use) -> None:
        """An access needs no test, since it faults."""
        unit, is_compared = self._unit, use.purpose == COMPARED
        used = self._flow.inputs[use.value] if is_compared else [use.value]
        for pointer in self._values.patterns_among(used) * (use.purpose != Purpose.ADDRESS):
            if use.length:
                is_needed = unit.builder.compare(Predicate.NE, use.length, 0)
                pointer = unit.builder.select(is_needed, pointer, unit.module.null)
            purpose = Purpose.BRANCH if is_compared else use.purpose
            unit.assembly.when_negative(pointer, purpose, self._name_of(use))

    def _name_of(self, use: Use) -> Symbol | int:
        return Symbol(self._unit.text(use.via)) if use.via else 0

    def _check(self, use: Use) -> None:
        unit, values, value = self._unit, self._values, use.value
        builder, masks = unit.builder, unit.masks
        if use.purpose == COMPARED:
            operands = value.operands()
            of_operands = values.masks_at(value, operands)
            if both := masks.either(*of_operands):
                origin = values.origin(*self._flow.inputs[value])
                handed = *masks.compared(operands, of_operands), origin
                details = both.type.bits, value.predicate
                unit.assembly.when(masks.testable(both), Errand.BRANCH, details, handed)
        elif mask := values.mask(value):
            if use.purpose in (Purpose.ARGUMENT, Purpose.STATUS) and masks.flat(mask).type.bits > 8:
                mask = builder.resize(masks.flat(mask), unit.module.i8)  # it may be a union
            if use.length:
                mask = builder.select(builder.compare(Predicate.NE, use.length, 0), mask, 0)
            via = self._name_of(use)
            test = masks.testable(mask)
            unit.assembly.when(test, Errand.USE, (use.purpose,), (values.origin(value), via))

    def _shadow_of(self, pointer: Value) -> Value:
        return self._unit.memory.shadow_of(pointer, self._flow.addresses.of(pointer))

    def _clear(self, pointer: Value, stored: Value) -> None:
        if pointer.type == self._unit.module.pointer:
            size = self._unit.module.stored_size_of(stored.type)
            self._unit.memory.store_mask(self._shadow_of(pointer), size, None, 0)

    def _load(self, load: Value) -> None:
        is_needed = load in self._flow.needed
        if load in self._flow.sure_uses:
            self._check_at_once(load, self._flow.sure_uses[load])
        if not is_needed and load not in self._copied:
            return
        unit, pointer = self._unit, load.operand(0)
        unit.builder.before(load.next, load.location)
        if pointer in self._flow.scalars:
            self._values.load_scalar(load, pointer)
        elif load in unit.unset.values:
            self._values.start_unset(load)
        else:
            shadow = self._shadow_of(pointer)
            if load in self._copied:
                self._raw[load] = unit.memory.load_raw(
                    shadow, unit.module.stored_size_of(load.type)
                )
            if is_needed:
                is_bool = bool(load.metadata(unit.bools))
                self._values.set(load, unit.memory.load_mask(shadow, load.type, is_bool=is_bool))

    def _check_at_once(self, load: Value, sure: SureUse) -> None:
        unit, (at, use, demand) = self._unit, sure
        unit.builder.before(load.next, _line_of(at, use.value))
        how = Purpose.BRANCH if use.purpose == COMPARED else use.purpose
        how |= UNINIT_NEEDS_ALL * demand.needs_all | UNINIT_IS_BOOL * bool(
            load.metadata(unit.bools)
        )
        size, shadow = unit.module.stored_size_of(load.type), self._shadow_of(load.operand(0))
        via = self._name_of(use)
        unit.assembly.when_in_memory(shadow, Errand.LOAD_TO_USE, (size, demand.bytes, how), via)
        self._known_set[load.operand(0)] = size

    def _store(self, store: Value, *, is_sent: bool) -> None:
        unit, flow, (value, pointer) = self._unit, self._flow, store.operands()
        if pointer in flow.scalars:
            if pointer in flow.needed:
                unit.builder.before(store)
                self._values.store_scalar(store, pointer)
        elif unit.is_programs(store, pointer):
            # Another thread may go on as soon as an atomic store is made.
            unit.builder.before(store if store.is_atomic else store.next, store.location)
            size, mask = unit.module.stored_size_of(value.type), None
            if store in flow.raw_copies:
                unit.builder.store(mask := self._raw[value], self._shadow_of(pointer))
            elif is_sent and (mask := self._values.mask(value)):
                origin = self._values.origin(value)
                unit.memory.store_mask(self._shadow_of(pointer), size, mask, origin)
            elif self._known_set.get(pointer, 0) < size:
                self._clear(pointer, value)
            if mask:
                self._known_set.clear()

    def _call(self, call: Value, opcode: int, sent: list[Value]) -> None:
        unit, is_needed = self._unit, call in self._flow.needed
        name, callee = unit.names.get(call.callee, ""), unit.callee(call.callee)
        if is_needed and callee.role != Role.PASSES:
            self._values.derive(call, opcode)
        if name.startswith(("llvm.", FILL)):
            self._intrinsic(call, name)
            return
        arguments = call.arguments()
        calls.expose(unit, call, callee, arguments)
        if callee.role == Role.PASSES:
            calls.pass_copies(unit, call, arguments)
            calls.pass_masks(unit, self._values, call, sent)
        elif callee.prints_bytes:
            unit.runtime.call(
                unit.builder, "uninit_use_bytes", unit.text(callee.name), *arguments[1:]
            )
        elif is_inline_comparison(name, arguments):
            shadows = [self._shadow_of(each) for each in arguments[:2]]
            unit.memory.check_compared(shadows, arguments, unit.text("memcmp"))
        elif callee.row and callee.row.may_report:
            keep_frame_during(call)
        unit.memory.forget_addresses()
        if is_needed and callee.role == Role.PASSES and (after := place_after(call)):
            unit.builder.before(after, call.location)
            self._values.set(call, calls.result_mask(unit, call))
        if opcode == Opcode.CALL and (
            name == "__cxa_begin_catch" or call.call_has("returns_twice")
        ):
            unit.builder.before(call.next, call.location)
            unit.runtime.call(unit.builder, "uninit_landed", unit.builder.stack_pointer())

    def _intrinsic(self, call: Value, name: str) -> None:
        unit, addresses = self._unit, self._flow.addresses
        if name == FILL:
            self._fill(call)
        elif name.startswith("llvm.prefetch") and call.operand(0).type == unit.module.pointer:
            shadow = self._shadow_of(call.operand(0))
            unit.builder.clone(call).set_operand(0, shadow)
        elif name.startswith(("llvm.va_start", "llvm.va_copy")):
            unit.memory.clear(call.operand(0), addresses.of(call.operand(0)), _VA_LIST_SIZE)
        elif name.startswith(("llvm.memset.", "llvm.memcpy.")):
            to, source, size = call.arguments()[:3]
            if not 0 < (size.integer or 0) <= LONGEST_INLINE or to.type != unit.module.pointer:
                keep_frame_during(call)  # libc's function sees to it
            elif source.type == unit.module.pointer:
                unit.memory.copy(self._shadow_of(to), self._shadow_of(source), size.integer or 0)
            else:
                unit.memory.clear(to, addresses.of(to), size.integer or 0)

    def _fill(self, call: Value) -> None:
        module, memory, (to, size) = self._unit.module, self._unit.memory, call.arguments()
        origin, address = self._unit.unset.fills[call], self._flow.addresses.of(to)
        memory.fill(to, address, size, origin.record)
        if (local := address.base).opcode == Opcode.ALLOCA:
            builder, unit_size = self._unit.builder, module.size_of(local.allocated_type)
            whole = builder.multiply(builder.word(local.operand(0)), unit_size)
            is_origin = address.offset == origin.offset and origin.size in (0, whole.integer)
            memory.start_object(local, whole, origin.record if is_origin else None)


def _line_of(instruction: Value, value: Value) -> Location:
    """A condition has a line of its own, and the optimiser takes that of what it moves."""
    is_branch = instruction.is_branch
    for related in (value, instruction) if is_branch else (instruction, value):
        if related.opcode not in (Opcode.NONE, Opcode.PHI):
            location = related.location
            if (
                location
                and location.line
                and (related == instruction or _is_near(value, instruction))
            ):
                return location
    return instruction.location


def _is_near(value: Value, instruction: Value) -> bool:
    return value.block == instruction.block and value.opcode not in (Opcode.LOAD, Opcode.CALL)

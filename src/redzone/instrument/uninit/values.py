"""Keeps the mask of each value of a function that needs one, and which local it may come from.

Only a local that is not in memory has its origin followed here, as a word that holds its pattern
and the offset. The runtime knows those of the values that it has seen loaded or passed.
"""

from redzone.abi.uninit import UNINIT_ARGUMENTS
from redzone.instrument.uninit.flow import CONVERSIONS, Flow
from redzone.instrument.uninit.masks import Mask
from redzone.instrument.uninit.unit import Unit
from redzone.llvm import Function, Opcode, Value


class Values:
    """Each method adds its code where the unit's builder stands."""

    def __init__(self, unit: Unit, flow: Flow) -> None:
        self.added_locals: list[Value] = []
        self._unit = unit
        self._flow = flow
        self._masks: dict[Value, Mask] = {}
        self._origins: dict[Value, Value] = {}
        self._parameters: dict[Value, int] = {}
        self._received = Value(0)
        self._phis: list[Value] = []

    def begin(self, function: Function) -> None:
        unit, flow = self._unit, self._flow
        module, builder = unit.module, unit.builder
        for local in filter(flow.needed.__contains__, flow.scalars):
            zero = module.zero(unit.masks.type_for(local.allocated_type))
            self._masks[local] = self._add_local(zero)
            if local in flow.may_be_local:
                self._origins[local] = self._add_local(module.zero(module.i64))
        parameters = enumerate(function.parameters()[:UNINIT_ARGUMENTS])
        self._parameters = {each: index for index, each in parameters if each in flow.needed}
        if self._parameters:
            count = max(self._parameters.values()) + 1
            room = builder.allocate(module.i64.array_of(count), 8)
            self.added_locals.append(room)
            self._received = unit.assembly.receive(unit.no_masks, room, function, count)

    def _add_local(self, zero: Value) -> Value:
        local = self._unit.builder.allocate(zero.type, 8)
        self.added_locals.append(local)
        self._unit.builder.store(zero, local)
        return local

    def mask(self, value: Value) -> Mask:
        if value not in self._parameters:
            return self._masks.get(value)
        # Loaded for each use, so that it holds no register until then.
        builder, module = self._unit.builder, self._unit.module
        slot = builder.offset(self._received, 8 * self._parameters[value])
        bits = builder.load(module.integer_type(8 * module.stored_size_of(value.type)), slot)
        return self._unit.masks.shaped(bits, value.type)

    def masks_at(self, instruction: Value, operands: list[Value]) -> list[Mask]:
        inputs = self._flow.inputs[instruction]
        return [self.mask(operand) if operand in inputs else None for operand in operands]

    def patterns_among(self, values: list[Value]) -> list[Value]:
        """The pointers that they were computed from, where those may be a pattern."""
        flow = self._flow
        bases = (flow.addresses.of(value).base for value in values if value in flow.may_be_pattern)
        return [base for base in dict.fromkeys(bases) if base in flow.may_be_pattern]

    def origin(self, *values: Value) -> Value | int:
        """That of the first of them that is unset."""
        if not any(value in self._origins for value in values):
            return 0
        unit, found = self._unit, None
        for value in reversed(values):
            if mask := self.mask(value):
                own = self._origins.get(value) or unit.module.zero(unit.module.i64)
                found = unit.builder.select(unit.masks.any(mask), own, found) if found else own
        return found or 0

    def set(self, value: Value, mask: Mask) -> None:
        self._masks[value] = mask

    def derive(self, instruction: Value, opcode: int) -> None:
        unit, is_call = self._unit, opcode == Opcode.CALL
        operands = instruction.arguments() if is_call else instruction.operands()
        masks = self.masks_at(instruction, operands)
        if is_call and any(masks):
            name = unit.names.get(instruction.callee, "")
            self._masks[instruction] = unit.masks.of_call(instruction, name, operands, masks)
        elif any(masks):
            self._masks[instruction] = unit.masks.derive(instruction, opcode, operands, masks)
        if opcode in CONVERSIONS:
            for pointer in self.patterns_among(self._flow.inputs[instruction]):
                type_ = unit.masks.type_for(instruction.type)
                mask = unit.builder.resize(unit.assembly.mask_of_pointer(pointer), type_)
                self._masks[instruction] = unit.masks.either(self._masks.get(instruction), mask)
        if origin := self.origin(*self._flow.inputs[instruction]):
            self._origins[instruction] = Value(origin)

    def start_unset(self, load: Value) -> None:
        unit = self._unit
        module, builder, (record, offset, _) = unit.module, unit.builder, unit.unset.values[load]
        self._masks[load] = module.ones(unit.masks.type_for(load.type))
        pattern = builder.word(builder.load(module.i32, record))
        self._origins[load] = builder.add(pattern, (offset + 1) % 2**32 << 32)

    def load_scalar(self, load: Value, local: Value) -> None:
        for table in (self._masks, self._origins):
            if room := table.get(local):
                table[load] = self._unit.builder.load(room.allocated_type, room)

    def store_scalar(self, store: Value, local: Value) -> None:
        unit, value = self._unit, store.operand(0)
        (mask,) = self.masks_at(store, [value])
        if room := self._masks.get(local):
            unit.builder.store(unit.masks.or_zero(mask, value), room)
        if mask and (room := self._origins.get(local)):
            unit.builder.store(self._origins.get(value) or unit.module.zero(unit.module.i64), room)

    def start_phi(self, phi: Value) -> None:
        unit = self._unit
        self._phis.append(phi)
        self._masks[phi] = unit.builder.empty_phi(unit.masks.type_for(phi.type))
        if phi in self._flow.may_be_local:
            self._origins[phi] = unit.builder.empty_phi(unit.module.i64)

    def finish_phis(self) -> None:
        unit = self._unit
        for phi in self._phis:
            mask, origin = self._masks[phi], self._origins.get(phi)
            assert mask
            by_block: dict[int, Value] = {}  # a switch may lead here more than once
            for value, block in phi.incoming():
                is_open = (phi, block) in self._flow.open_edges
                if block not in by_block:
                    unit.builder.before(block.terminator)
                    by_block[block] = unit.masks.or_zero(self.mask(value) if is_open else None, phi)
                mask.add_incoming(by_block[block], block)
                if origin:
                    known = self._origins.get(value) if is_open else None
                    origin.add_incoming(known or unit.module.zero(origin.type), block)

"""Finds the values of a function that may be unset, and among them those whose mask is needed.

    p = load a                  p may be unset, as may whatever is loaded or passed in
    x = load p                  it is an address here, so it is checked, and is known from then on
    y = load p + 8              no check
    store x, b                  the shadow is copied as it stands, so x needs no mask
    store y + 1, c              y does

In optimised code a pointer has a mask only for the integers that went into it.

A local that is only loaded and stored counts as a value too, of all that is stored in it.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from redzone.abi.uninit import UNINIT_ARGUMENTS
from redzone.abi.uninit import Use as Purpose
from redzone.analysis.addresses import Addresses
from redzone.analysis.graph import Graph
from redzone.analysis.scalars import uses_if_scalar
from redzone.instrument.uninit.callees import Role, used_arguments
from redzone.instrument.uninit.certainty import Certainty, Demand
from redzone.instrument.uninit.masks import follows_operands, is_register, returned_parts
from redzone.instrument.uninit.memory import SHORTEST_RAW_COPY
from redzone.instrument.uninit.unit import Unit
from redzone.llvm import Block, Function, Global, Kind, Opcode, Value
from redzone.modes import UNINIT

CONVERSIONS = (Opcode.ICMP, Opcode.PTR_TO_INT, Opcode.PTR_TO_ADDR)  # of a pointer to a number

_CALLS = (Opcode.CALL, Opcode.INVOKE, Opcode.CALLBR)
_TRANSFERS = ("llvm.memcpy", "llvm.memmove", "llvm.memset")
# If the result of one of these is set, so are its operands.
_KEEPS_ALL = {
    Opcode.ZEXT, Opcode.SEXT, Opcode.PTR_TO_INT, Opcode.INT_TO_PTR, Opcode.ADD, Opcode.SUB,
    Opcode.FREEZE,
}  # fmt: skip


# Further purposes: the mask is handed on, or the value is a comparison that a branch tests.
SENT, COMPARED = -1, -2


class Use(NamedTuple):
    value: Value
    purpose: int
    via: str = ""
    length: Value | None = None  # it is no use if this is 0


class SureUse(NamedTuple):
    at: Value
    use: Use
    demand: Demand


class Flow:
    def __init__(self, unit: Unit, function: Function) -> None:
        self.graph = graph = Graph(function)
        self.addresses = Addresses(unit.module)
        self.instructions = [[(i, i.opcode) for i in b.instructions()] for b in graph.blocks]
        self.scalars: dict[Value, None] = {}
        self.uses: dict[Value, list[Use]] = {}
        self.raw_copies: dict[Value, Value] = {}  # by store: the load whose shadow it takes
        self.sure_uses: dict[Value, SureUse] = {}  # by load
        self.open_edges: set[tuple[Value, Block]] = set()  # of phis
        # By instruction: the operands that may be unset there.
        self.inputs: dict[Value, list[Value]] = {}
        self._unit = unit
        self._is_main = function.name == "main"
        self._sources: list[Value] = []
        self._pointer_sources: list[Value] = []
        self._sinks: list[Value] = []
        self._open: set[Value] = set()  # those that may be unset at the current instruction
        self._closed: list[Value] = []  # what uses have taken from those, in their order
        self._find_scalars()
        if function.has(UNINIT.mark):
            self._walk(function)
            self._find_sure_uses()
        self._users: dict[Value, list[Value]] = {}
        for instruction, inputs in self.inputs.items():
            for value in inputs:
                self._users.setdefault(value, []).append(instruction)
        # These pointers have no mask, and are tested wherever one is wanted.
        self.may_be_pattern = self._reached_from(self._pointer_sources, _holds_pointer)
        users = (user for each in self.may_be_pattern for user in self._users.get(each, ()))
        converted = (user for user in users if user.opcode in CONVERSIONS)
        self.may_be_unset = self._reached_from([*self._sources, *converted])
        self.may_be_local = self._reached_from(s for s in self._sources if s in unit.unset.values)
        self.needed = self._leading_to(self._sinks)

    def _find_scalars(self) -> None:
        for instruction, opcode in self.instructions[0]:
            if (
                opcode == Opcode.ALLOCA
                and uses_if_scalar(instruction, self._unit.names) is not None
            ):
                self.scalars[instruction] = None
                self.inputs[instruction] = []

    def _walk(self, function: Function) -> None:
        for index, parameter in enumerate(function.parameters()[:UNINIT_ARGUMENTS]):
            is_ours = function.has("byval", index + 1) or function.has("sret", index + 1)
            if not is_ours and is_register(self._unit.module, parameter.type):
                self._add_source(parameter)
        edges: dict[Block, list[tuple[Value, Value]]] = {}
        for phi in (i for block in self.instructions for i, op in block if op == Opcode.PHI):
            self.inputs[phi] = []
            for value, block in phi.incoming():
                edges.setdefault(block, []).append((phi, value))

        graph = self.graph
        above: list[tuple[int, int]] = []  # each dominator, and how many were closed before it
        for number in graph.down_the_tree():
            while above and not graph.dominates(above[-1][0], number):
                _, count = above.pop()
                self._open.update(self._closed[count:])
                del self._closed[count:]
            above.append((number, len(self._closed)))
            for instruction, opcode in self.instructions[number]:
                self._visit(instruction, opcode)
            for phi, value in edges.get(graph.blocks[number], ()):
                if value in self._open:
                    self.inputs[phi].append(value)
                    self.open_edges.add((phi, graph.blocks[number]))

    def _find_sure_uses(self) -> None:
        certainty = Certainty(self._unit.module, self.graph, self.instructions, self.inputs)
        loads = {*self._sources} - self._unit.unset.values.keys()
        for at, uses in self.uses.items():
            for use in uses:
                if use.purpose != SENT and not use.length:
                    for load, demand in certainty.loads_behind(at, use.value):
                        if load in loads:
                            self.sure_uses.setdefault(load, SureUse(at, use, demand))
        self._sources = [source for source in self._sources if source not in self.sure_uses]
        self.raw_copies = {s: v for s, v in self.raw_copies.items() if v not in self.sure_uses}

    def _visit(self, instruction: Value, opcode: int) -> None:
        if opcode == Opcode.LOAD:
            self._visit_load(instruction)
        elif opcode == Opcode.STORE:
            self._visit_store(instruction)
        elif opcode in _CALLS:
            self._visit_call(instruction, opcode)
        elif opcode == Opcode.PHI:
            self._open.add(instruction)
        elif opcode == Opcode.RET:
            self._visit_return(instruction)
        elif opcode == Opcode.ALLOCA:
            self._use(instruction, instruction.operand(0), Purpose.SIZE)
        elif opcode in (Opcode.CMPXCHG, Opcode.ATOMIC_RMW):
            self._use(instruction, instruction.operand(0), Purpose.ADDRESS)
        elif opcode in (Opcode.SWITCH, Opcode.INDIRECT_BRANCH):
            self._visit_branch(instruction, instruction.operand(0))
        elif follows_operands(opcode):
            self._derive(instruction, instruction.operands())
        elif condition := instruction.condition:
            self._visit_branch(instruction, condition)

    def _visit_load(self, load: Value) -> None:
        pointer, unit = load.operand(0), self._unit
        if pointer in self.scalars:
            self.inputs[load] = [pointer]
            self._open.add(load)
        elif load in unit.unset.values:
            self._add_source(load)
        elif unit.is_programs(load, pointer):
            self._use(load, pointer, Purpose.ADDRESS)
            base = self.addresses.of(pointer).base
            is_constant = base.kind == Kind.GLOBAL_VARIABLE and Global(base).is_constant
            if not is_constant and unit.module.stored_size_of(load.type):
                self._add_source(load)

    def _visit_store(self, store: Value) -> None:
        value, pointer, unit = store.operand(0), store.operand(1), self._unit
        if pointer in self.scalars:
            self.inputs[store] = self._among_open([value])
            self.inputs[pointer] += self.inputs[store]
        elif unit.is_programs(store, pointer):
            self._use(store, pointer, Purpose.ADDRESS)
            if value not in self._open or store.is_atomic:
                return
            is_loaded = value.opcode == Opcode.LOAD and value not in self.inputs
            is_wide = unit.module.stored_size_of(value.type) >= SHORTEST_RAW_COPY
            if is_loaded and is_wide and value not in unit.unset.values:
                self.raw_copies[store] = value
            else:
                self._send(store, [value])

    def _visit_branch(self, branch: Value, condition: Value) -> None:
        # The optimiser freezes a condition that it tests earlier than the program would.
        if condition.opcode != Opcode.FREEZE and not branch.metadata(self._unit.unchecked):
            self._use(branch, condition, Purpose.BRANCH)

    def _visit_return(self, exit_: Value) -> None:
        for value in exit_.operands():
            if self._is_main:
                self._use(exit_, value, Purpose.STATUS)
            elif returned_parts(self._unit.module, value.type):
                self._send(exit_, [value])

    def _visit_call(self, call: Value, opcode: int) -> None:
        unit, target = self._unit, call.callee
        name, callee = unit.names.get(target, ""), unit.callee(target)
        if name.startswith(_TRANSFERS):
            *pointers, size = call.arguments()[:3]
            self._use(call, size, Purpose.SIZE)
            for pointer in pointers[: 1 if "memset" in name else 2]:
                self._use(call, pointer, Purpose.ADDRESS, count=None if size.integer else size)
        elif callee.role == Role.COMPUTES or follows_operands(opcode, name):
            if opcode == Opcode.CALL:
                self._derive(call, call.arguments())
        elif callee.role == Role.USES:
            for argument, count in used_arguments(callee, call):
                self._use(call, argument, Purpose.ARGUMENT, callee.name, count)
        elif callee.role == Role.PASSES:
            self._use(call, target, Purpose.TARGET)
            passed = call.arguments()[: min(call.fixed_argument_count, UNINIT_ARGUMENTS)]
            self._send(call, [a for a in passed if is_register(unit.module, a.type)])
            if returned_parts(unit.module, call.type) and place_after(call):
                self._add_source(call)

    def _among_open(self, values: Iterable[Value]) -> list[Value]:
        return [value for value in values if value in self._open]

    def _add_source(self, value: Value) -> None:
        is_plain = self._unit.speaks_for_itself(value) and value not in self._unit.unset.values
        (self._pointer_sources if is_plain else self._sources).append(value)
        self._open.add(value)

    def _derive(self, instruction: Value, operands: list[Value]) -> None:
        if inputs := self._among_open(operands):
            self.inputs[instruction] = inputs
            self._open.add(instruction)

    def _send(self, instruction: Value, values: list[Value]) -> None:
        """Their masks go with them."""
        if sent := [v for v in self._among_open(values) if not self._unit.speaks_for_itself(v)]:
            self.uses.setdefault(instruction, []).extend(Use(value, SENT) for value in sent)
            self._sinks += sent

    def _use(
        self, at: Value, value: Value, purpose: int, via: str = "", count: Value | None = None
    ) -> None:
        if value not in self._open:
            return
        opcode = value.opcode
        if opcode == Opcode.GEP and not count:  # each part on its own, as it may be used again
            for part in value.operands():
                self._use(at, part, purpose, via)
        elif purpose == Purpose.BRANCH and opcode == Opcode.ICMP and self._is_plain(value):
            self.uses.setdefault(at, []).append(Use(value, COMPARED))
            self._sinks += self.inputs[value]
            for operand in self.inputs[value]:
                self._close(operand)
        else:
            self.uses.setdefault(at, []).append(Use(value, purpose, via, count))
            self._sinks.append(value)
        if not count:
            self._close(value)

    def _is_plain(self, comparison: Value) -> bool:
        type_ = comparison.operand(0).type
        return not type_.is_vector and is_register(self._unit.module, type_)

    def _close(self, value: Value) -> None:
        pending = [value]
        while pending:
            if (value := pending.pop()) in self._open:
                self._open.remove(value)
                self._closed.append(value)
                if value.opcode in _KEEPS_ALL:
                    pending += self.inputs[value]

    def _reached_from(
        self, sources: Iterable[Value], is_wanted: Callable[[Value], bool] = bool
    ) -> set[Value]:
        reached = {*sources}
        pending = [*reached]
        while pending:
            users = self._users.get(pending.pop(), ())
            fresh = [user for user in users if user not in reached and is_wanted(user)]
            reached.update(fresh)
            pending += fresh
        return reached

    def _leading_to(self, sinks: list[Value]) -> set[Value]:
        needed, pending = set(), [*sinks]
        while pending:
            if (value := pending.pop()) not in needed and value in self.may_be_unset:
                needed.add(value)
                pending += self.inputs.get(value, ())
        return needed


def _holds_pointer(value: Value) -> bool:
    return value.type.is_pointer


def place_after(call: Value) -> Value | None:
    """Where its result is first known, unless nothing can go there, or need."""
    if call.opcode == Opcode.CALL:
        return None if call.may_be_tail_call and call.next.opcode == Opcode.RET else call.next
    block = call.block.successors()[0]
    return block.first if block.has_one_predecessor and block.first.opcode != Opcode.PHI else None

"""Finds the loads whose value is sure to be used, which are checked at once and need no mask.

    word = load p               test shadow(p), and report the branch if its low byte is unset
    if ((word & 7) == 3)        no check
      store word + 1, q         nor any here

A use is sure if every path from the load reaches it with no call that may not return.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from redzone.analysis.graph import Graph
from redzone.llvm import Function, Kind, Module, Opcode, Predicate, Value

_LARGEST_DETOUR = 12  # blocks
_DEEPEST = 12  # instructions between the load and its use
_WHOLE_SCALAR = 4  # bytes. In a longer word, one field says nothing of the others
# Each bit of the result depends on that of each operand, or on all of them.
_BY_BIT = {
    Opcode.ZEXT,
    Opcode.TRUNC,
    Opcode.XOR,
    Opcode.PTR_TO_INT,
    Opcode.INT_TO_PTR,
    Opcode.FREEZE,
}
_AS_WHOLE = {
    Opcode.ADD, Opcode.SUB, Opcode.MUL, Opcode.SEXT, Opcode.GEP, Opcode.FCMP, Opcode.FNEG,
    Opcode.FADD, Opcode.FSUB, Opcode.FMUL, Opcode.FDIV, *range(Opcode.FP_TO_UI, Opcode.FP_EXT + 1),
}  # fmt: skip


class Demand(NamedTuple):
    """The bytes of a load on which a use depends."""

    bytes: int  # a bit for each
    needs_all: bool  # of them to be unset, since others could settle the matter


class Certainty:
    def __init__(
        self,
        module: Module,
        graph: Graph,
        instructions: list[list[tuple[Value, int]]],
        inputs: Mapping[Value, list[Value]],
    ) -> None:
        self._module = module
        self._graph = graph
        self._inputs = inputs
        self._places: dict[Value, tuple[int, int]] = {}  # a block, and how many calls precede in it
        self._calls: list[int] = []
        for number, block in enumerate(instructions):
            calls = 0
            for instruction, opcode in block:
                self._places[instruction] = number, calls
                calls += opcode in (Opcode.CALL, Opcode.INVOKE) and not _returns(instruction)
            self._calls.append(calls)

    def loads_behind(self, use: Value, value: Value) -> Iterator[tuple[Value, Demand]]:
        """Those that the instruction `use` is sure to follow, and to depend on through `value`."""
        is_compared = value.opcode == Opcode.ICMP
        is_ordered = is_compared and value.predicate not in (Predicate.EQ, Predicate.NE)
        operands = self._inputs[value] if is_compared else [value]
        pending = [(operand, -1, _DEEPEST) for operand in operands]
        seen = set()
        while pending:
            value, bits, depth = pending.pop()
            if value in seen or not depth or value.type.is_vector:
                continue
            seen.add(value)
            if value.opcode != Opcode.LOAD:
                pending += ((*each, depth - 1) for each in self._demanded(value, bits))
            elif (demand := self._demand(value, bits, is_ordered)) and self._follows(use, value):
                yield value, demand

    def _demanded(self, value: Value, bits: int) -> list[tuple[Value, int]]:
        opcode, inputs = value.opcode, self._inputs.get(value, [])
        if opcode in _BY_BIT or (opcode == Opcode.OR and value.is_disjoint):
            kept = (1 << value.type.bits) - 1 if opcode == Opcode.TRUNC else -1
            return [(each, bits & kept) for each in inputs]
        if opcode in _AS_WHOLE:
            is_low_part = bits & (bits + 1) == 0  # a higher one may be a field of its own
            is_exact = bits == -1 or opcode in (Opcode.ADD, Opcode.SUB, Opcode.SEXT)
            return [(each, bits) for each in inputs if is_low_part and is_exact and _keeps(value)]
        if opcode not in (Opcode.AND, Opcode.SHL, Opcode.LSHR, Opcode.ASHR):
            return []
        if (constant := value.operand(1).integer) is None or not inputs:
            return []
        every = (1 << value.type.bits) - 1
        if opcode == Opcode.AND:
            return [(inputs[0], bits & constant & every)]
        shift = constant % value.type.bits
        return [(inputs[0], (bits & every) >> shift if opcode == Opcode.SHL else bits << shift)]

    def _demand(self, load: Value, bits: int, is_ordered: bool) -> Demand | None:
        size = self._module.stored_size_of(load.type)
        if size not in (1, 2, 4, 8) or load.type.is_struct or load.type.is_array:
            return None
        wanted = sum(1 << n for n in range(size) if bits >> 8 * n & 0xFF)
        if not wanted or (size > _WHOLE_SCALAR and wanted != 0xFF):
            return None
        if is_ordered:  # whose highest byte decides before any other
            return Demand(1 << wanted.bit_length() - 1, needs_all=False)
        return Demand(wanted, needs_all=True)

    def _follows(self, use: Value, load: Value) -> bool:
        (first, before_load), (last, before_use) = self._places[load], self._places[use]
        if first == last:
            return before_load == before_use
        if before_use or before_load != self._calls[first]:
            return False
        seen, pending = {last}, [first]
        while pending:
            block = pending.pop()
            successors = self._graph.successors[block]
            if len(seen) > _LARGEST_DETOUR or not successors or min(successors) <= block:
                return False
            fresh = [each for each in successors if each not in seen]
            if any(self._calls[each] or each > last for each in fresh):
                return False
            seen.update(fresh)
            pending += fresh
        return True


def _keeps(arithmetic: Value) -> bool:
    """A product with a variable may be a way to choose 0."""
    return arithmetic.opcode != Opcode.MUL or arithmetic.operand(1).integer is not None


def _returns(call: Value) -> bool:
    callee = Function(call.callee)
    return callee.kind == Kind.FUNCTION and callee.has("willreturn") and callee.has("nounwind")

"""Decides which locals need red zones, and which accesses find them alive."""

from typing import NamedTuple

from redzone.analysis.dataflow import EVERYTHING, Transfer, facts_on_every_path
from redzone.analysis.steps import Access, Body, Call, Lifetime
from redzone.instrument.address.notes import Variable
from redzone.instrument.address.unit import Unit
from redzone.llvm import Builder, Function, Module, Opcode, Value


class Local(NamedTuple):
    alloca: Value
    size: int
    markers: list[Lifetime]  # empty if it lives as long as the function


class Locals:
    def __init__(self, unit: Unit, body: Body) -> None:
        self._unit = unit
        self._body = body
        self.fixed: dict[Value, Local] = {}
        self.dynamic: list[Value] = []
        entry = body.graph.blocks[0]
        for alloca in body.allocas:
            count = alloca.operand(0).integer
            if count is not None and alloca.block == entry:
                self.fixed[alloca] = Local(
                    alloca, count * unit.module.size_of(alloca.allocated_type), []
                )
            else:
                self.dynamic.append(alloca)
        if self._scopes_are_reliable():
            for marker in body.lifetimes:
                if marker.local in self.fixed:
                    self.fixed[marker.local].markers.append(marker)

        self._bits = {
            alloca: 1 << n
            for n, alloca in enumerate(self.fixed)
            if any(m.begins for m in self.fixed[alloca].markers)
        }
        self._alive = self._find_alive() if self._bits else {}
        maybe_dead = {
            a.address.base
            for a in body.accesses
            if not self.is_alive(a.address.base, a.instruction)
        }
        self.framed = {
            alloca: local
            for alloca, local in self.fixed.items()
            if alloca in maybe_dead or not self._is_contained(local)
        }

    def _scopes_are_reliable(self) -> bool:
        # longjmp can lead back into a scope that has ended, and older optimisers merge markers.
        return not any(
            call.instruction.call_has("returns_twice") for call in self._body.calls
        ) and all(
            marker.local.opcode in (Opcode.ALLOCA, Opcode.NONE) for marker in self._body.lifetimes
        )

    def _find_alive(self) -> dict[Value, int]:
        """For each instruction that accesses or calls, the scoped locals that are sure to live."""
        transfers = []
        for steps in self._body.steps:
            kept, made = EVERYTHING, 0
            for step in steps:
                if isinstance(step, Lifetime):
                    bit = self._bits.get(step.local, 0)
                    kept, made = kept & ~bit, made | bit if step.begins else made & ~bit
            transfers.append(Transfer(kept, made))
        found = {}
        for steps, alive in zip(
            self._body.steps, facts_on_every_path(self._body.graph, transfers), strict=True
        ):
            for step in steps:
                if isinstance(step, Lifetime):
                    bit = self._bits.get(step.local, 0)
                    alive = alive | bit if step.begins else alive & ~bit
                elif isinstance(step, Access | Call):
                    found[step.instruction] = alive
        return found

    def is_scoped(self, local: Value) -> bool:
        return local in self._bits

    def is_alive(self, local: Value, instruction: Value) -> bool:
        return local not in self._bits or bool(self._alive.get(instruction, 0) & self._bits[local])

    def _is_contained(self, local: Local) -> bool:
        if not self._unit.options.optimise_checks:
            return False
        contained, calls = self._unit.escapes.is_contained(self._body, local.alloca, local.size)
        return contained and all(self.is_alive(local.alloca, call) for call in calls)

    def describe(self, alloca: Value, offset: int, size: int) -> Variable:
        module, notes = self._unit.module, self._unit.notes
        # Newer clangs drop the names of values, and keep those of locals in an annotation.
        annotation = alloca.metadata(module.metadata_kind("annotation"))
        pairs = [node.operands() for node in annotation.operands()] if annotation else []
        names = [pair[1].string for pair in pairs if len(pair) == 2]
        name = (names[0] if names else alloca.name).partition(".")[0]
        markers = self.fixed[alloca].markers if alloca in self.fixed else []
        location = next((m.instruction.location for m in markers if m.begins), alloca.location)
        place = notes.place(location) or notes.declaration(module.describe(self._body.function))
        return Variable(offset, size, "" if name in _TEMPORARIES else name, place)


_TEMPORARIES = {"ref", "agg", "tmp", "retval", "vla", "coerce"}


def copy_value_parameters(module: Module, function: Function) -> None:
    """A struct that is passed by value lies in the caller's frame. A copy can have red zones."""
    for index, parameter in enumerate(function.parameters()):
        if (type_ := function.copied_type(index)) and _is_indexed_or_escapes(parameter):
            builder = Builder(module).before(function.blocks()[0].first)
            copy = builder.allocate(type_, function.number("align", index + 1) or 8)
            parameter.replace_with(copy)
            builder.copy(copy, parameter, module.size_of(type_))
            copy.rename(f"{parameter.name}.copy")


def _is_indexed_or_escapes(pointer: Value) -> bool:
    for user in pointer.users():
        if user.opcode == Opcode.GEP:
            if any(i.integer is None for i in user.operands()[1:]) or _is_indexed_or_escapes(user):
                return True
        elif user.opcode != Opcode.LOAD and (
            user.opcode != Opcode.STORE or user.operand(0) == pointer
        ):
            return True
    return False

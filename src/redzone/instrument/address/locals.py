"""Decides which locals need red zones."""

from redzone.analysis.scopes import Local, Scopes
from redzone.analysis.steps import Body
from redzone.instrument.address.notes import Variable
from redzone.instrument.address.unit import Unit
from redzone.instrument.source import name_of_local
from redzone.llvm import Value


class Locals(Scopes):
    def __init__(self, unit: Unit, body: Body) -> None:
        super().__init__(body, reopens=True, has_scopes=unit.options.checks_scopes)
        self._unit = unit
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

    def _is_contained(self, local: Local) -> bool:
        if not self._unit.options.optimise_checks:
            return False
        contained, calls = self._unit.escapes.is_contained(self._body, local.alloca, local.size)
        return contained and all(self.is_alive(local.alloca, call) for call in calls)

    def describe(self, alloca: Value, offset: int, size: int) -> Variable:
        module, notes = self._unit.module, self._unit.notes
        markers = self.fixed[alloca].markers if alloca in self.fixed else []
        location = next((m.instruction.location for m in markers if m.begins), alloca.location)
        place = notes.place(location) or notes.declaration(module.describe(self._body.function))
        return Variable(offset, size, name_of_local(module, alloca), place)

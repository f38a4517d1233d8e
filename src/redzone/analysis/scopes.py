"""A function's locals, and where each is sure to be in scope."""

from typing import NamedTuple

from redzone.analysis.dataflow import EVERYTHING, Transfer, facts_on_every_path
from redzone.analysis.steps import Access, Body, Call, Lifetime
from redzone.llvm import Opcode, Value


class Local(NamedTuple):
    alloca: Value
    size: int
    markers: list[Lifetime]


class Scopes:
    def __init__(self, body: Body) -> None:
        self._body = body
        self.fixed: dict[Value, Local] = {}
        self.dynamic: list[Value] = []  # VLAs, and calls of alloca
        for alloca in body.allocas:
            count = alloca.operand(0).integer
            if count is not None and alloca.block == body.graph.blocks[0]:
                self.fixed[alloca] = Local(
                    alloca, count * body.module.size_of(alloca.allocated_type), []
                )
            else:
                self.dynamic.append(alloca)
        if self._markers_are_reliable():
            for marker in body.lifetimes:
                if marker.local in self.fixed:
                    self.fixed[marker.local].markers.append(marker)
        scoped = [
            local.alloca for local in self.fixed.values() if any(m.begins for m in local.markers)
        ]
        self._bits = {alloca: 1 << number for number, alloca in enumerate(scoped)}
        self._alive = self._find_alive() if scoped else {}

    def is_scoped(self, local: Value) -> bool:
        """Otherwise it lives as long as the function."""
        return local in self._bits

    def is_alive(self, local: Value, instruction: Value) -> bool:
        """At an access or a call. True for any base that is not a scoped local."""
        return local not in self._bits or bool(self._alive.get(instruction, 0) & self._bits[local])

    def _markers_are_reliable(self) -> bool:
        # longjmp can lead back into a scope that has ended, and older optimisers merge markers.
        jumps_back = any(call.instruction.call_has("returns_twice") for call in self._body.calls)
        return not jumps_back and all(
            marker.local.opcode in (Opcode.ALLOCA, Opcode.NONE) for marker in self._body.lifetimes
        )

    def _after(self, marker: Lifetime, alive: int) -> int:
        bit = self._bits.get(marker.local, 0)
        return alive | bit if marker.begins else alive & ~bit

    def _find_alive(self) -> dict[Value, int]:
        transfers = []
        for steps in self._body.steps:
            kept, made = EVERYTHING, 0
            for step in steps:
                if isinstance(step, Lifetime):
                    kept, made = self._after(step, kept), self._after(step, made)
            transfers.append(Transfer(kept, made))
        found = {}
        for steps, alive in zip(
            self._body.steps, facts_on_every_path(self._body.graph, transfers), strict=True
        ):
            for step in steps:
                if isinstance(step, Lifetime):
                    alive = self._after(step, alive)
                elif isinstance(step, Access | Call):
                    found[step.instruction] = alive
        return found

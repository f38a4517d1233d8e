"""A function's locals, and where each is sure to be in scope."""

from typing import NamedTuple

from redzone.analysis.dataflow import Transfer, facts_on_every_path
from redzone.analysis.steps import Access, Body, Call, Lifetime
from redzone.llvm import Opcode, Value


class Local(NamedTuple):
    alloca: Value
    size: int
    markers: list[Lifetime]


class Scopes:
    def __init__(self, body: Body, *, reopens: bool = False, has_scopes: bool = True) -> None:
        """`reopens` says that the caller sees to `second_returns`.

        Without `has_scopes`, every local lives as long as the function.
        """
        self._body = body
        self._setjmps = [
            c.instruction for c in body.calls if c.instruction.call_has("returns_twice")
        ]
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
        if has_scopes and self._markers_are_reliable(reopens):
            for marker in body.lifetimes:
                if marker.local in self.fixed:
                    self.fixed[marker.local].markers.append(marker)
        scoped = [
            local.alloca for local in self.fixed.values() if any(m.begins for m in local.markers)
        ]
        self._bits = {alloca: 1 << number for number, alloca in enumerate(scoped)}
        self._alive = self._find(alive=True) if scoped else {}

    def is_scoped(self, local: Value) -> bool:
        """Otherwise it lives as long as the function."""
        return local in self._bits

    def is_alive(self, local: Value, instruction: Value) -> bool:
        """At an access or a call. True for any base that is not a scoped local."""
        return local not in self._bits or bool(self._alive.get(instruction, 0) & self._bits[local])

    def second_returns(self) -> dict[Value, list[Value]]:
        """For each call such as `setjmp`, the scopes that a jump back to it may enter again."""
        ended = self._find(alive=False) if self._setjmps and self._bits else {}
        return {
            call: [local for local, bit in self._bits.items() if not ended[call] & bit]
            for call in self._setjmps
        }

    def _markers_are_reliable(self, reopens: bool) -> bool:
        # longjmp can lead back into a scope that has ended, and older optimisers merge markers.
        return all(reopens and call.opcode == Opcode.CALL for call in self._setjmps) and all(
            marker.local.opcode in (Opcode.ALLOCA, Opcode.NONE) for marker in self._body.lifetimes
        )

    def _find(self, *, alive: bool) -> dict[Value, int]:
        """At each access and call, the scopes that are sure to be open, or else to have ended."""

        def after(marker: Lifetime, facts: int) -> int:
            bit = self._bits.get(marker.local, 0)
            return facts | bit if marker.begins == alive else facts & ~bit

        transfers = []
        for steps in self._body.steps:
            gen = kill = 0
            for step in steps:
                if isinstance(step, Lifetime):
                    gen = after(step, gen)
                    kill |= self._bits.get(step.local, 0)
            transfers.append(Transfer(gen, kill))
        found = {}
        for steps, facts in zip(
            self._body.steps, facts_on_every_path(self._body.graph, transfers), strict=True
        ):
            for step in steps:
                if isinstance(step, Lifetime):
                    facts = after(step, facts)
                elif isinstance(step, Access | Call):
                    found[step.instruction] = facts
        return found

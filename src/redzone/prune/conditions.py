"""Drop a UBSan or MSan check whose condition follows from those of earlier checks.

    check p != null && p % 8 == 0           check p != null && p % 8 == 0
    check (p + 12) % 4 == 0         ->
    check p != null && i < 4                check i < 4

Conditions are on values, which never change. After a check, its condition holds or a report has
been made. Either way a later check of the same cannot be the first to fail.
"""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from redzone.analysis.addresses import Address
from redzone.analysis.graph import Graph
from redzone.analysis.numbering import Numbering
from redzone.llvm import Builder, Opcode, Predicate, Value
from redzone.llvm.enums import NEGATED
from redzone.prune.checks import ASAN, Check, Fate, Guard

_IMPLIED = Fate("removed", "checks that always run before it imply its condition")
_NARROWED = Fate("narrowed", "checks that always run before it imply part of its condition")
_HOISTED = Fate("hoisted", "it tests the alignment of a base, in place of each element's")

# These decide for themselves whether there is anything to report.
_MAY_STAY_SILENT = ("__ubsan_handle_dynamic_type_cache_miss", "__ubsan_handle_cfi")
_MOST_PARTS = 32


class _Part(NamedTuple):
    """A check passes if each of its parts has the value `wanted`."""

    value: Value
    wanted: bool
    needs: list[Hashable]  # facts that together imply it
    gives: list[Hashable]
    aligned_base: tuple[Value, int] | None = None  # a pointer and a mask that can stand in for it


def drop_implied(
    builder: Builder, graph: Graph, numbering: Numbering, checks: list[Check]
) -> list[Value]:
    """Sets the fates of the checks, and narrows some. Returns the conditions that it replaced."""
    by_block: dict[int, list[Check]] = {}
    for check in checks:
        if check.sanitizer != ASAN and check.can_be_removed:
            by_block.setdefault(graph.number[check.start.block], []).append(check)
    reader = _Reader(numbering)
    holds_from: dict[Hashable, int] = {}  # a fact holds in the blocks that this one dominates
    on_arrival: dict[int, list[Hashable]] = {}
    replaced = []

    def holds(fact: Hashable, block: int) -> bool:
        return fact in holds_from and graph.dominates(holds_from[fact], block)

    def learn(facts: list[Hashable], block: int) -> None:
        holds_from.update({fact: block for fact in facts if not holds(fact, block)})

    for block in graph.down_the_tree() if by_block else ():
        learn(on_arrival.pop(block, []), block)
        for check in by_block.get(block, ()):
            if check.name.startswith(_MAY_STAY_SILENT) or check.name.endswith("_N"):
                continue
            guard, parts = check.guard, reader.parts_of(check)
            open_ = [part for part in parts if not all(holds(fact, block) for fact in part.needs)]
            gives = [fact for part in open_ for fact in part.gives]
            if not open_:
                check.fate = _IMPLIED
            elif not guard:
                learn(gives, block)
            else:
                if len(open_) < len(parts) or any(part.aligned_base for part in open_):
                    check.fate = _NARROWED if len(open_) < len(parts) else _HOISTED
                    replaced.append(guard.branch.condition)
                    _test_only(builder, guard, open_)
                passed = graph.number[guard.passed]
                ways_in = {graph.blocks[other] for other in graph.predecessors[passed]}
                if ways_in <= {guard.branch.block, *guard.detour}:
                    on_arrival[passed] = gives
    return replaced


def _test_only(builder: Builder, guard: Guard, parts: list[_Part]) -> None:
    builder.before(guard.branch)
    passes = None
    for value, wanted, _, _, aligned_base in parts:
        if aligned_base:
            remainder = builder.binary(Opcode.AND, builder.word(aligned_base[0]), aligned_base[1])
            value, wanted = builder.compare(Predicate.EQ, remainder, 0), True
        holds = value if wanted else builder.negate(value)
        passes = builder.select(passes, holds, 0) if passes else holds
    assert passes
    guard.branch.set_condition(passes if guard.passes_if else builder.negate(passes))


class _Reader:
    def __init__(self, numbering: Numbering) -> None:
        self._numbering = numbering

    def parts_of(self, check: Check) -> list[_Part]:
        if not check.guard:  # __msan_maybe_warning takes the shadow
            return [self._zero(shadow := check.call.operand(0), False, shadow)]
        return [*self._parts(check.guard.branch.condition, check.guard.passes_if, 6)]

    def _parts(self, value: Value, wanted: bool, depth: int) -> Iterator[_Part]:
        opcode = value.opcode if depth else Opcode.NONE
        if (constant := value.integer) is not None and bool(constant) == wanted:
            return
        if opcode == (Opcode.AND if wanted else Opcode.OR):
            for operand in value.operands():
                yield from self._parts(operand, wanted, depth - 1)
        elif opcode == Opcode.SELECT and value.operand(1 + wanted).integer == wanted - 1:
            for operand in (value.operand(0), value.operand(2 - wanted)):  # && or ||
                yield from self._parts(operand, wanted, depth - 1)
        elif opcode == Opcode.XOR and value.operand(1).integer == -1:
            yield from self._parts(value.operand(0), not wanted, depth - 1)
        elif opcode == Opcode.ICMP:
            yield self._comparison(value, wanted)
        else:
            facts: list[Hashable] = [(wanted, self._numbering.of(value))]
            yield _Part(value, wanted, facts, facts)

    def _comparison(self, value: Value, wanted: bool) -> _Part:
        predicate = value.predicate if wanted else NEGATED[value.predicate]
        left, right = value.operands()
        if predicate == Predicate.EQ and right.integer == 0:
            mask = left.operand(1).integer if left.opcode == Opcode.AND else None
            if mask and mask > 0 and not mask & mask + 1:
                return self._alignment(value, wanted, left.operand(0), mask)
            return self._zero(value, wanted, left)
        facts: list[Hashable] = [(predicate, self._numbering.of(left), self._numbering.of(right))]
        return _Part(value, wanted, facts, facts)

    def _zero(self, value: Value, wanted: bool, number: Value) -> _Part:
        """MSan joins shadows with `or`, and the result is zero only if each is."""
        facts: list[Hashable] = []
        numbers = [number]
        for each in numbers:
            if each.opcode in (Opcode.OR, Opcode.ZEXT, Opcode.SEXT) and len(numbers) < _MOST_PARTS:
                numbers += each.operands()
            elif each.integer != 0:
                facts.append((False, self._numbering.of(each)))
        return _Part(value, wanted, facts, facts)

    def _alignment(self, value: Value, wanted: bool, number: Value, mask: int) -> _Part:
        whole = self._numbering.address(number)
        address = self._start_of_walk(_modulo(whole, mask + 1), mask + 1)
        smaller = [1 << bit for bit in range(mask.bit_length(), 0, -1)]
        gives: list[Hashable] = [(unit, _modulo(address, unit)) for unit in smaller]
        base = address.base
        can_stand_in = (
            self._numbering.is_optimised
            and address[1:] == ((), 0)
            and (whole.terms or base != whole.base)
        )
        return _Part(value, wanted, gives[:1], gives, (base, mask) if can_stand_in else None)

    def _start_of_walk(self, address: Address, unit: int) -> Address:
        """A pointer that a loop moves by whole units stays as aligned as it started."""
        phi = address.base
        if phi.opcode != Opcode.PHI or not self._numbering.is_optimised:
            return address
        sources = {_modulo(self._numbering.address(value), unit) for value, _ in phi.incoming()}
        sources.discard(Address(phi, (), 0))
        if len(sources) != 1 or (start := sources.pop()).terms or start.base == phi:
            return address
        return Address(start.base, address.terms, (start.offset + address.offset) % unit)


def _modulo(address: Address, unit: int) -> Address:
    terms = tuple((index, scale % unit) for index, scale in address.terms if scale % unit)
    return Address(address.base, terms, address.offset % unit)

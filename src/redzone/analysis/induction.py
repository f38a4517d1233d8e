"""Values that move by a constant step in each iteration of a loop, and the loop's length.

    for (i = a; i != b; i++)        the address starts at p + 4 * a, moves by 4,
      p[i] = 0;                     and the loop goes round again b - a - 1 times

Only 64-bit values may feed an address, since a narrower one could wrap on the way.
"""

from typing import NamedTuple

from redzone.analysis.addresses import Address, is_sum
from redzone.analysis.graph import Loop
from redzone.analysis.steps import Body
from redzone.llvm import Builder, Opcode, Predicate, Value
from redzone.llvm.enums import NEGATED

P = Predicate
_SWAPPED = {P.EQ: P.EQ, P.NE: P.NE, P.ULT: P.UGT, P.ULE: P.UGE, P.SLT: P.SGT, P.SLE: P.SGE}
_SWAPPED |= {swapped: plain for plain, swapped in _SWAPPED.items()}
_UPWARD = {P.ULT, P.ULE, P.SLT, P.SLE}
_STRICT = {P.ULT, P.SLT, P.UGT, P.SGT}

# More iterations than any loop over valid memory can make, and few enough not to overflow.
ENDLESS = 1 << 44
_DEEPEST = 8


class Exit(NamedTuple):
    """The loop goes round again while `counter PREDICATE bound`."""

    counter: Value
    step: int
    predicate: int
    bound: Value


class Induction:
    """For a loop with a preheader and one latch."""

    def __init__(self, body: Body, loop: Loop) -> None:
        self._body = body
        self._loop = loop
        self._header = body.graph.blocks[loop.header]
        self._latch = body.graph.blocks[loop.latches[0]]

    def is_invariant(self, value: Value) -> bool:
        return not value.opcode or self._body.graph.number.get(value.block) not in self._loop.blocks

    def stride(self, address: Address, depth: int = _DEEPEST) -> int | None:
        """How many bytes the address moves in each iteration, if that is constant."""
        total = self._step(address.base, depth)
        for index, scale in address.terms:
            step = self._step(index, depth)
            if total is None or step is None or (step and index.type != self._body.module.i64):
                return None
            total += step * scale
        return total

    def _step(self, value: Value, depth: int = _DEEPEST) -> int | None:
        if self.is_invariant(value):
            return 0
        opcode = value.opcode
        if opcode == Opcode.PHI:
            return self._step_of_phi(value)
        if not depth or value.type.is_vector:
            return None
        if opcode == Opcode.GEP:
            return self.stride(self._body.addresses.of(value), depth - 1)
        if not (is_sum(value) or opcode in (Opcode.SUB, Opcode.MUL, Opcode.SHL)):
            return None
        left = self._step(value.operand(0), depth - 1)
        if opcode in (Opcode.MUL, Opcode.SHL):
            factor = value.operand(1).integer
            if left is None or factor is None:
                return None
            return left * factor if opcode == Opcode.MUL else left << factor % 64
        right = self._step(value.operand(1), depth - 1)
        if left is None or right is None:
            return None
        return left - right if opcode == Opcode.SUB else left + right

    def _step_of_phi(self, phi: Value) -> int | None:
        if phi.block != self._header or phi.type.is_vector:
            return None
        following = self._following(phi)
        if phi.type == self._body.module.pointer:
            base, terms, offset = self._body.addresses.of(following)
            return offset if base == phi and not terms else None
        if is_sum(following) and following.operand(0) == phi:
            return following.operand(1).integer
        return None

    def moves_evenly(self, address: Address, depth: int = _DEEPEST) -> bool:
        """Whether it has a stride, which need not be known before the loop is reached."""
        return self._is_affine(address.base, depth) and all(
            self.is_invariant(index)
            or (index.type == self._body.module.i64 and self._is_affine(index, depth))
            for index, _ in address.terms
        )

    def _is_affine(self, value: Value, depth: int) -> bool:
        if self.is_invariant(value):
            return True
        opcode = value.opcode
        if not depth or value.type.is_vector:
            return False
        if opcode == Opcode.PHI:
            return value.block == self._header and self._adds_invariant(value)
        if opcode == Opcode.GEP:
            return self.moves_evenly(self._body.addresses.of(value), depth - 1)
        if not (is_sum(value) or opcode in (Opcode.SUB, Opcode.MUL, Opcode.SHL)):
            return False
        left, right = value.operands()
        if opcode in (Opcode.MUL, Opcode.SHL) and not self.is_invariant(right):
            return (
                opcode == Opcode.MUL
                and self.is_invariant(left)
                and self._is_affine(right, depth - 1)
            )
        return self._is_affine(left, depth - 1) and self._is_affine(right, depth - 1)

    def _adds_invariant(self, phi: Value) -> bool:
        following = self._following(phi)
        if phi.type == self._body.module.pointer:
            base, terms, _ = self._body.addresses.of(following)
            return base == phi and all(self.is_invariant(index) for index, _ in terms)
        others = [each for each in following.operands() if each != phi] if is_sum(following) else []
        return len(others) == 1 and self.is_invariant(others[0])

    def _following(self, phi: Value) -> Value:
        return next(value for value, block in phi.incoming() if block == self._latch)

    def first_address(self, builder: Builder, address: Address, skips: int = 0) -> Value:
        """Build the address of the first iteration but `skips`. It must move evenly."""
        pointer = self._first(builder, address.base, skips)
        for index, scale in address.terms:
            first = builder.word(self._first(builder, index, skips), is_signed=True)
            pointer = builder.offset(pointer, builder.multiply(first, scale))
        return builder.offset(pointer, address.offset)

    def _first(self, builder: Builder, value: Value, skips: int = 0) -> Value:
        if self.is_invariant(value):
            return value
        opcode = value.opcode
        if opcode == Opcode.PHI and skips:
            return self._first(builder, self._following(value), skips - 1)
        if opcode == Opcode.PHI:
            return next(start for start, block in value.incoming() if block != self._latch)
        if opcode == Opcode.GEP:
            return self.first_address(builder, self._body.addresses.of(value), skips)
        left, right = (self._first(builder, operand, skips) for operand in value.operands())
        return builder.binary(opcode, left, right)

    def counted_exit(self) -> Exit | None:
        """The test that ends the loop, if it is the only way out and can be worked out ahead."""
        condition = self._latch.terminator.condition
        is_only_exit = self._body.graph.exiting(self._loop) == self._loop.latches
        if not is_only_exit or not condition or condition.opcode != Opcode.ICMP:
            return None
        (counter, bound), predicate = condition.operands(), condition.predicate
        if self._latch.successors()[0] != self._header:
            predicate = NEGATED[predicate]
        if self.is_invariant(counter):
            counter, bound, predicate = bound, counter, _SWAPPED[predicate]
        step = self._step(counter)
        if not step or abs(step) >= ENDLESS or not self.is_invariant(bound) or predicate == P.EQ:
            return None
        if predicate != P.NE and (predicate in _UPWARD) != (step > 0):
            return None
        # A narrow counter that can step over its bound wraps, and the loop may still end.
        is_narrow = counter.type.is_integer and counter.type.bits != 64
        if is_narrow and (
            abs(step) != 1 or counter.type.bits > 64 or predicate not in {P.NE, *_STRICT}
        ):
            return None
        return Exit(counter, step, predicate, bound)

    def repeats(self, builder: Builder, exit_: Exit) -> Value:
        """Build the number of iterations after the first, which is at most ENDLESS."""
        first, bound = self._first(builder, exit_.counter), exit_.bound
        if not first.type.is_integer:
            first, bound = builder.word(first), builder.word(bound)
        low, high = (first, bound) if exit_.step > 0 else (bound, first)
        distance, step = builder.word(builder.subtract(high, low)), abs(exit_.step)
        if exit_.predicate == P.NE:
            count = distance
            if step > 1:
                lands = builder.compare(P.EQ, builder.binary(Opcode.UREM, distance, step), 0)
                count = builder.select(lands, builder.binary(Opcode.UDIV, distance, step), ENDLESS)
            return builder.intrinsic("llvm.umin", count, ENDLESS)
        last = builder.subtract(distance, int(exit_.predicate in _STRICT))
        whole_steps = builder.intrinsic(
            "llvm.umin", builder.binary(Opcode.UDIV, last, step), ENDLESS - 1
        )
        return builder.select(
            builder.compare(exit_.predicate, first, bound), builder.add(whole_steps, 1), 0
        )

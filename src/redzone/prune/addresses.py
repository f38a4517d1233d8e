"""Drop an ASan check that repeats an earlier one, and find those that can share a test.

    check 8 at p                check 8 at p
    x = *(long *)p      ->      x = *(long *)p
    check 4 at p                *(int *)p = 0
    *(int *)p = 0

ASan looks only at the granule in which an access starts. So a check says nothing of another
address, even one inside its own bytes, since the pointer may be misaligned.
"""

import re
from typing import NamedTuple

from redzone.analysis.addresses import Address
from redzone.analysis.known import drop_known
from redzone.analysis.numbering import Numbering
from redzone.analysis.steps import Access, Body, Call, Step, Synchronisation
from redzone.llvm import Function, Opcode, Predicate, Value
from redzone.prune.checks import ASAN, Check, Fate, Form
from redzone.prune.shadow import described_by_asan, may_be_asan_shadow

_REPEATED = Fate(
    "removed", "every path has checked this address, and nothing since can free or poison it"
)


class Test(NamedTuple):
    """What an ASan check looks at."""

    check: Check
    address: Value  # an integer
    size: int
    load: Value | None  # of its shadow, if it is inline and has the usual mapping


class Tests:
    """Rewrites the body's steps, so that its accesses are the checks."""

    def __init__(
        self, body: Body, numbering: Numbering, checks: list[Check], nofree_nosync: set[Function]
    ) -> None:
        self.body = body
        self.of: dict[Access, Test] = {}
        self._nofree_nosync = nofree_nosync
        found = dict(filter(None, (_test_of(c) for c in checks if c.sanitizer == ASAN)))
        is_shadow: dict[Value, bool] = {}
        for block, steps in enumerate(body.steps):
            for index, step in enumerate(steps):
                if isinstance(step, Access | Call) and (test := found.get(step.instruction)):
                    address = numbering.address(test.address)
                    access = Access(
                        step.instruction, block, test.address, address, test.size, False
                    )
                    steps[index], self.of[access] = access, test
                elif isinstance(step, Access) and step.is_write:
                    if (base := step.address.base) not in is_shadow:
                        is_shadow[base] = may_be_asan_shadow(base)
                    steps[index] = Synchronisation() if is_shadow[base] else step
        # A loop may run for so long that another thread frees its memory, which clang would see.
        for loop in body.graph.loops:
            body.steps[loop.header].insert(0, Synchronisation())

    def invalidates(self, step: Step) -> bool:
        if isinstance(step, Call):
            return step.callee not in self._nofree_nosync
        return isinstance(step, Synchronisation)

    def drop_repeats(self) -> list[Access]:
        """Returns the checks that stay."""
        addresses = {access: access.address for access in self.of}
        for access, (base, terms, offset) in addresses.items():
            # An offset that counts as a term makes each address a base of its own.
            is_range = "N" in self.of[access].check.name
            access.address = Address(base, (*terms, (Value(is_range), offset)), 0)
        kept = drop_known(self.body, [*self.of], self.invalidates)
        for access in self.of.keys() - kept:
            self.of[access].check.fate = _REPEATED
        for access, address in addresses.items():
            access.address = address
        return kept


def _test_of(check: Check) -> tuple[Value, Test] | None:
    """With the instruction at which it reads the shadow."""
    width = re.search(r"(?:load|store)(\d+)", check.name)
    if check.form == Form.OUTLINED:
        size = int(width[1]) if width else check.call.operand(1).integer
        test = Test(check, check.call.operand(0), size or 0, None)
        return (check.call, test) if test.size > 0 else None
    if not (guard := check.guard) or (condition := guard.branch.condition).opcode != Opcode.ICMP:
        return None
    load, zero = condition.operands()
    if condition.predicate != (Predicate.EQ if guard.passes_if else Predicate.NE):
        return None
    if zero.integer != 0 or load.opcode != Opcode.LOAD or load.block != guard.branch.block:
        return None
    if not (described := described_by_asan(load.operand(0))):
        return None
    # An access of unusual size has two checks, of its first byte and of its last.
    address, is_usual = described
    return load, Test(check, address, int(width[1]) if width else 1, load if is_usual else None)

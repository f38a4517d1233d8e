"""Put ASan checks behind one wide test of the shadow.

    check p+8                       dirty = shadow(p .. p+24)
    x = p->b                ->      if (dirty) check p+8
    check p+16                      x = p->b
    y = p->c                        if (dirty) check p+16
                                    y = p->c

The wide test never reports. If it fails, each of clang's checks runs where it stood, so reports
keep their order. The clean-up then threads the clean path past the repeated branches.
A check with no neighbour goes behind a test of its own shadow, shorter than clang's.
"""

from functools import reduce

from redzone.analysis.sharing import Family, share_shadow
from redzone.analysis.steps import Access
from redzone.llvm import Builder, Function, Opcode, Predicate, Value
from redzone.prune.addresses import Test, Tests
from redzone.prune.checks import Fate
from redzone.prune.shadow import ASAN_OFFSET, GRANULE, asan_shadow

_WIDEST = 112  # bytes, which two words of shadow cover at any alignment

_MERGED = Fate("merged", "it runs only if a test that it shares with its neighbours fails")


def merge_checks(builder: Builder, tests: Tests, accesses: list[Access]) -> None:
    body = tests.body
    movable = [[access] for access in accesses if _is_movable(tests.of[access])]
    is_optimised = not body.function.has("optnone")
    if is_optimised:  # the quick test's `lea` ignores segments
        body.function.add(builder.module.string_attribute("indirect-tls-seg-refs"))
    behind: dict[Access, Value] = {}
    for family in share_shadow(body, movable, tests.invalidates, _WIDEST):
        if len(family.groups) == 1:
            continue
        leader, low = family.groups[0][0], family.low - family.low % GRANULE
        builder.before(leader.instruction)
        start = builder.add(leader.pointer, low - leader.address.offset)
        dirty = _read(builder, start, _granules(family, low))
        for (access,) in family.groups:
            behind[access] = dirty
            tests.of[access].check.fate = _MERGED
    for (access,) in movable:
        test = tests.of[access]
        assert test.check.guard and test.load
        builder.before(test.check.guard.branch)
        if access in behind:
            is_clean = builder.compare(Predicate.EQ, behind[access], 0)
        elif is_optimised:
            is_clean = _quick_test(builder, test.address, test.load.type.bits)
        else:
            continue
        _put_behind(builder, test, is_clean)


def _is_movable(test: Test) -> bool:
    guard = test.check.guard
    if not test.load or not guard or not guard.detour or guard.passed.first.opcode == Opcode.PHI:
        return False
    condition = guard.branch.condition
    return condition.users() == [guard.branch] and all(
        user == condition or user.block in guard.detour for user in test.load.users()
    )


def _granules(family: Family, low: int) -> list[int]:
    """Those that its checks may read, counted from that of `low`, whatever the alignment."""
    granules: set[int] = set()
    for (access,) in family.groups:
        first, is_between = divmod(access.address.offset - low, GRANULE)
        granules.update(range(first, first + max(access.size // GRANULE, 1) + bool(is_between)))
    return sorted(granules)


def _read(builder: Builder, start: Value, granules: list[int]) -> Value:
    """An integer that is zero only if the shadow of all these granules is."""
    shadow, words = asan_shadow(builder, start), []
    while granules:
        first = granules[0]
        count = max(granule for granule in granules if granule < first + 8) - first + 1
        width = 1 << (count - 1).bit_length()
        type_ = builder.module.integer_type(8 * width)
        word = builder.load_unaligned(type_, builder.offset(shadow, first))
        words.append(
            builder.binary(Opcode.SHL, word, 8 * (width - count)) if count < width else word
        )
        granules = [granule for granule in granules if granule >= first + 8]
    if len(words) == 1:
        return words[0]
    return reduce(lambda a, b: builder.binary(Opcode.OR, a, b), map(builder.word, words))


def _quick_test(builder: Builder, address: Value, bits: int) -> Value:
    """In assembly, so that no part of it is kept in a register for a later test."""
    module = builder.module
    pointer = (
        address.operand(0) if address.opcode == Opcode.PTR_TO_INT else builder.pointer(address)
    )
    type_ = module.i8.returned_from(module.pointer)
    code = f"leaq $1, %r11\nshrq $$3, %r11\ncmp{'bw'[bits > 8]} $$0, {ASAN_OFFSET}(%r11)"
    flag = builder.call_as(
        type_, module.assembly(type_, code, "={@ccz},*m,~{r11},~{flags}"), pointer
    )
    flag.add_to_call(module.type_attribute("elementtype", module.i8), 1)
    return builder.compare(Predicate.NE, flag, 0)


def _put_behind(builder: Builder, test: Test, is_clean: Value) -> None:
    guard = test.check.guard
    assert guard and test.load
    head = guard.branch.block
    moved = [guard.branch, guard.branch.condition, test.load]
    while (source := moved[-1].operand(0)) != test.address and len(source.users()) == 1:
        moved.append(source)

    exact = builder.module.add_block(Function(head.function), before=guard.detour[0])
    builder.branch(is_clean, likely=guard.passed, unlikely=exact)
    builder.at_end(exact)
    for instruction in reversed(moved):
        builder.move_here(instruction)

    # With its own copy of the address, the program's can fold into the access.
    address, blocks = test.address, (exact, *guard.detour)
    if address.opcode == Opcode.PTR_TO_INT and all(u.block in blocks for u in address.users()):
        builder.before(moved[-1]).move_here(user := address)
        for _ in range(3):
            if (source := user.operand(0)).opcode != Opcode.GEP:
                break
            copy = builder.before(user).clone(source)
            user.set_operand(0, copy)
            user = copy

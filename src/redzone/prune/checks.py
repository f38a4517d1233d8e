"""Finds the checks in IR that clang has instrumented.

    head:    br ok, passed, failed          an inline check: a guard, and a detour that reports
    failed:  call __ubsan_handle_...
             br passed

An outlined check is only a call. Where the optimiser has left a shape that is not understood, the
check is counted, and stays.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from redzone.analysis.graph import Graph
from redzone.llvm import Block, Function, Kind, Module, Opcode, Value

ASAN, UBSAN, MSAN = "asan", "ubsan", "msan"


class Form(Enum):
    INLINE = auto()
    OUTLINED = auto()
    SERVICE = auto()  # it has other work than reporting, or the program asked for it


_FUNCTIONS = [
    (re.compile(pattern), sanitizer, form)
    for pattern, sanitizer, form in [
        (r"__asan_report_(exp_)?(load|store)(\d+|_n)(_noabort)?", ASAN, Form.INLINE),
        (r"__asan_(exp_)?(load|store)(\d+|N)(_noabort)?", ASAN, Form.OUTLINED),
        (r"__asan_mem(cpy|move|set)", ASAN, Form.SERVICE),
        (r"__ubsan_handle_\w+|llvm\.ubsantrap", UBSAN, Form.INLINE),
        (r"__msan_warning\w*", MSAN, Form.INLINE),
        (r"__msan_maybe_warning\w*", MSAN, Form.OUTLINED),
        (r"__msan_(check_mem_is_initialized|test_shadow)\w*", MSAN, Form.SERVICE),
    ]
]
# Thread-local arrays, through which MSan passes the shadows of arguments and results.
_MSAN_TRANSFERS = ("__msan_param_", "__msan_retval_", "__msan_va_arg_")

PURE = {
    *range(Opcode.ADD, Opcode.XOR + 1), *range(Opcode.GEP, Opcode.FCMP + 1),
    Opcode.SELECT, Opcode.EXTRACT_VALUE, Opcode.PTR_TO_ADDR,
}  # fmt: skip
_LONGEST_DETOUR = 3  # blocks


class Guard(NamedTuple):
    branch: Value
    passes_if: bool  # the value of the branch's condition
    passed: Block
    detour: list[Block]  # empty unless these blocks serve this check alone
    stops: bool  # whether a failure ends the program


class Fate(NamedTuple):
    action: str  # kept, removed, narrowed, merged, hoisted or inlined
    reason: str


_NEEDED = Fate("kept", "no earlier check implies it")


@dataclass(eq=False, slots=True)
class Check:
    sanitizer: str
    name: str
    form: Form
    call: Value  # for a transfer, the instruction that makes it
    guard: Guard | None = None
    fate: Fate = _NEEDED

    @property
    def start(self) -> Value:
        return self.guard.branch if self.guard else self.call

    @property
    def can_be_removed(self) -> bool:
        return bool(self.guard) or self.form == Form.OUTLINED


Sightings = dict[Function, list[Check]]


def sight_checks(module: Module) -> Sightings:
    """For each function, its calls of sanitizers. `recognise` completes them."""
    found: Sightings = {}

    def add(check: Check) -> None:
        found.setdefault(Function(check.call.block.function), []).append(check)

    for callee, name in module.names().items():
        for pattern, sanitizer, form in _FUNCTIONS if "san" in name else ():
            if pattern.fullmatch(name):
                for call in calls_of(callee):
                    add(Check(sanitizer, name, form, call))
    for variable in module.variables():
        if variable.is_declaration and (name := variable.name).startswith(_MSAN_TRANSFERS):
            for instruction in _instructions_using(variable):
                add(Check(MSAN, name, Form.SERVICE, instruction))
    return {function: found[function] for function in module.functions() if function in found}


def calls_of(callee: Value) -> list[Value]:
    users = dict.fromkeys(callee.users() if callee else ())
    return [user for user in users if user.opcode == Opcode.CALL and user.callee == callee]


def _instructions_using(constant: Value) -> Iterator[Value]:
    for user in dict.fromkeys(constant.users()):
        if user.opcode:
            yield user
        elif user.kind == Kind.CONSTANT_EXPRESSION:
            yield from _instructions_using(user)


def recognise(graph: Graph, sighted: list[Check]) -> list[Check]:
    """The checks that can run, each after all that are sure to run before it."""
    checks = []
    for check in sighted:
        if check.call.block not in graph.number:
            continue
        guards = [*_guards(graph, check)] if check.form == Form.INLINE else []
        checks += [Check(check.sanitizer, check.name, check.form, check.call, g) for g in guards]
        if check.form == Form.SERVICE:
            check.fate = Fate("kept", "it does more than check")
        elif check.form == Form.INLINE:
            check.fate = Fate("kept", "the optimiser has mixed it with the program's own code")
        checks += [check] * (not guards)

    by_block: dict[int, list[Check]] = {}
    for check in checks:
        by_block.setdefault(graph.number[check.start.block], []).append(check)
    for block, together in by_block.items():
        if len(together) > 1:
            order = {each: n for n, each in enumerate(graph.blocks[block].instructions())}
            together.sort(key=lambda check: order[check.start])
    return [check for block in sorted(by_block) for check in by_block[block]]


def _guards(graph: Graph, check: Check) -> Iterator[Guard]:
    """The branches that lead straight to its report. Traps are shared, and have several."""
    failed = graph.number[check.call.block]
    earlier = check.call.previous
    while earlier:
        if earlier.opcode == Opcode.CALL and not _only_computes(earlier):
            return
        earlier = earlier.previous
    stops = check.call.next.opcode == Opcode.UNREACHABLE
    for head in graph.predecessors[failed]:
        first = failed
        if check.sanitizer == ASAN and _tests_part_of_a_granule(graph, head):
            first, head = head, graph.predecessors[head][0]
        branch = graph.blocks[head].terminator
        if not branch.condition or len(graph.successors[head]) != 2:
            continue
        passes_if = graph.successors[head][1] == first
        passed = graph.successors[head][not passes_if]
        detour = _detour(graph, head, first, passed, check.call)
        # If it goes on by another way, the code after it may rely on its having passed.
        if detour or (stops and first == failed):
            yield Guard(branch, passes_if, graph.blocks[passed], detour, stops)


def _tests_part_of_a_granule(graph: Graph, block: int) -> bool:
    """ASan's second test compares with the shadow byte, where its first compares with zero."""
    condition = graph.blocks[block].terminator.condition
    return (
        bool(condition)
        and condition.opcode == Opcode.ICMP
        and condition.operand(1).integer != 0
        and len(graph.predecessors[block]) == 1
    )


def _only_computes(call: Value) -> bool:
    return call.callee.name.startswith("llvm.lifetime.") or is_checked_arithmetic(call)


def is_checked_arithmetic(value: Value) -> bool:
    return value.opcode == Opcode.CALL and ".with.overflow." in value.callee.name


def _detour(graph: Graph, head: int, first: int, passed: int, report: Value) -> list[Block]:
    numbers = [first]
    for number in numbers:
        numbers += [s for s in graph.successors[number] if s != passed and s not in numbers]
        if len(numbers) > _LONGEST_DETOUR:
            return []
    if any(p != head and p not in numbers for n in numbers for p in graph.predecessors[n]):
        return []
    blocks = [graph.blocks[number] for number in numbers]
    for block in blocks:
        if not all(each == report or _serves_a_report(each) for each in block.instructions()):
            return []
    return blocks if _rejoins(graph.blocks[head], blocks, graph.blocks[passed]) else []


def _serves_a_report(instruction: Value) -> bool:
    opcode = instruction.opcode
    if opcode == Opcode.STORE:  # a wide operand is passed in a temporary
        local = instruction.operand(1)
        return local.opcode == Opcode.ALLOCA and all(
            user.opcode in (Opcode.STORE, Opcode.PTR_TO_INT) and user.block == instruction.block
            for user in local.users()
        )
    if opcode == Opcode.LOAD:
        return not instruction.is_volatile
    return opcode in PURE or opcode == Opcode.UNREACHABLE or instruction.is_branch


def _rejoins(head: Block, detour: list[Block], passed: Block) -> bool:
    """Whether it brings the same values as the direct way, or only loads them again."""
    phi = passed.first
    while phi.opcode == Opcode.PHI:
        incoming = {block: value for value, block in phi.incoming()}
        for value in (incoming[block] for block in detour if block in incoming):
            if value != incoming[head] and not (
                value.opcode == Opcode.LOAD and value.block in detour
            ):
                return False
        phi = phi.next
    return True

"""Finds the locals that need no markers, and so can live in registers.

    float f = 1, g = 2;                 f is settled: its address goes nowhere, and all
    return f + *(int *)&g;      ->      its accesses agree with each other and with its type

Inlining shows more, so this runs again after the optimiser.
"""

from collections import defaultdict

from redzone.analysis.addresses import Addresses
from redzone.instrument.type.events import Event, Verb
from redzone.instrument.type.layouts import Layout
from redzone.instrument.type.tags import Tag
from redzone.llvm import Module, Opcode, Value

_NON_ESCAPING_CALLS = (
    "llvm.lifetime.",
    "llvm.memcpy",
    "llvm.memmove",
    "llvm.memset",
    "redzone.type.",
)
_MOST_COMPARED = 256  # distinct accesses, as each is compared with each

_Use = tuple[int | None, Tag]  # at an offset, or at one that varies


def needless(module: Module, events: list[Event], names: dict[Value, str]) -> set[Event]:
    addresses = Addresses(module)
    by_local: dict[Value, list[Event]] = defaultdict(list)
    for event in events:
        if (base := addresses.of(event.pointer).base).opcode == Opcode.ALLOCA:
            by_local[base].append(event)
    copied = {
        addresses.of(event.source).base
        for event in events
        if event.source and addresses.of(event.pointer).base.opcode != Opcode.ALLOCA
    }
    return {
        event
        for local, own in by_local.items()
        if local not in copied and _agree(addresses, own) and not _escapes(local, names)
        for event in own
    }


def _escapes(local: Value, names: dict[Value, str]) -> bool:
    pending = [local]
    while pending:
        pointer = pending.pop()
        for user in pointer.users():
            opcode = user.opcode
            if opcode == Opcode.GEP:
                pending.append(user)
            elif opcode == Opcode.CALL:
                if not names.get(user.callee, "").startswith(_NON_ESCAPING_CALLS):
                    return True
            elif opcode == Opcode.STORE:
                if user.operand(0) == pointer:
                    return True
            elif opcode not in (Opcode.LOAD, Opcode.ICMP):
                return True
    return False


def _agree(addresses: Addresses, events: list[Event]) -> bool:
    uses: set[_Use] = set()
    layouts: set[Layout] = set()
    for event in events:
        address = addresses.of(event.pointer)
        if isinstance(event.detail, Tag):
            uses.add((None if address.terms else address.offset, event.detail))
        elif event.detail and event.verb == Verb.DECLARE:
            layouts.add(event.detail)
    return (
        len(uses) <= _MOST_COMPARED
        and not any(_clash(one, other) for one in uses for other in uses)
        and not any(
            _clash((offset and offset % layout.size, tag), field)
            for layout in layouts
            for offset, tag in uses
            for field in layout.fields
        )
    )


def _clash(one: _Use, other: _Use) -> bool:
    (start, tag), (other_start, other_tag) = one, other
    if (
        start is not None
        and other_start is not None
        and not -tag.size < start - other_start < other_tag.size
    ):
        return False
    return not tag.may_alias(other_tag)

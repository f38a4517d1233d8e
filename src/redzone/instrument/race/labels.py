"""Lets a report name the local that threads race on.

    {                           {
      int total;          ->      int total; label = {&total ^ MAGIC, "total"};
      start(&total);              start(&total);
    }                             label = {0};
                                }

The runtime looks for labels on the stack that an address lies in: see checkers/race/describe.c.
"""

from redzone.abi.shared import LOCAL_MAGIC
from redzone.analysis.scopes import Scopes
from redzone.analysis.steps import Body
from redzone.instrument.functions import last_chance
from redzone.instrument.locals import describe_local
from redzone.instrument.race.unit import Unit
from redzone.instrument.source import name_of_local
from redzone.llvm import Opcode, Value


def add(unit: Unit, body: Body, scopes: Scopes, private: set[Value]) -> None:
    module, builder = unit.module, unit.builder
    for alloca, local in scopes.fixed.items():
        if alloca in private or not (name := name_of_local(module, alloca)):
            continue
        if scopes.is_scoped(alloca):
            starts = [marker.instruction for marker in local.markers if marker.begins]
            ends = [marker.instruction for marker in local.markers if not marker.begins]
        else:
            starts, ends = [alloca.next], [*map(last_chance, body.exits)]
        description = describe_local(body, local, name)
        label = builder.before(alloca).allocate(module.i64.array_of(2), 8)
        for start in starts:
            scrambled = builder.before(start).binary(Opcode.XOR, builder.word(alloca), LOCAL_MAGIC)
            builder.store(scrambled, label, is_volatile=True)
            builder.store(description, builder.offset(label, 8), is_volatile=True)
        for end in ends:
            builder.before(end).store(module.zero(module.i64), label, is_volatile=True)

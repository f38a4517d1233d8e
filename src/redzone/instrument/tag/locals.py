"""Gives a tag to each local that is not provably used well. checkers/tags/locals.c does the work.

    char name[20];              room = 48 bytes;  name = choose(room);
                                open(room, name, 20);
    fill(name);         ->      fill(name);
                                close(room, name);

The granule after a local never has its tag, so a linear overflow is always caught.
"""

from typing import NamedTuple

from redzone.abi.tags import TAG_GRANULE
from redzone.analysis.addresses import is_inside
from redzone.analysis.escapes import Escapes
from redzone.analysis.scopes import Local, Scopes
from redzone.analysis.steps import Body
from redzone.instrument.functions import last_chance
from redzone.instrument.locals import describe_local
from redzone.instrument.runtime import Runtime
from redzone.instrument.source import name_of_local
from redzone.llvm import Builder, Function, Opcode, Value


class Plan(NamedTuple):
    scopes: Scopes
    tagged: dict[Value, Local]  # of the fixed locals. All the others are too


def has_any(function: Function) -> bool:
    return any(
        i.opcode == Opcode.ALLOCA for block in function.blocks() for i in block.instructions()
    )


def plan(body: Body, escapes: Escapes) -> Plan:
    scopes = Scopes(body, reopens=True)
    doubtful = {
        base
        for access in body.accesses
        if (local := scopes.fixed.get(base := access.address.base))
        and not (
            is_inside(access.address, access.size, local.size)
            and scopes.is_alive(base, access.instruction)
        )
    }

    def is_safe(local: Local) -> bool:
        is_contained, calls = escapes.is_contained(body, local.alloca, local.size)
        return is_contained and all(scopes.is_alive(local.alloca, call) for call in calls)

    fixed = scopes.fixed.items()
    return Plan(scopes, {a: local for a, local in fixed if a in doubtful or not is_safe(local)})


def tag(runtime: Runtime, body: Body, chosen: Plan) -> None:
    module, builder = body.module, Builder(body.module)
    exits = [*map(last_chance, body.exits)]
    start, second_returns = body.graph.blocks[0], chosen.scopes.second_returns()
    for alloca, local in chosen.tagged.items():
        description = describe_local(body, local, name_of_local(module, alloca))
        size = module.constant(module.i64, local.size)
        padded = module.i8.array_of(-(-local.size // TAG_GRANULE) * TAG_GRANULE + TAG_GRANULE)
        room = builder.before(start.first).allocate(padded, max(alloca.alignment, TAG_GRANULE))
        pointer = runtime.call(builder.before(alloca), "tag_choose", room, returns=module.pointer)
        is_scoped = chosen.scopes.is_scoped(alloca)
        if not is_scoped:
            runtime.call(builder, "tag_open", room, pointer, size, description)
        ends = [(place, 1) for place in exits]
        for marker in local.markers if is_scoped else ():
            if marker.begins:
                builder.before(marker.instruction)
                runtime.call(builder, "tag_open", room, pointer, size, description)
            else:
                ends.append((marker.instruction, 0))
        for call, maybe_alive in second_returns.items():
            if alloca in maybe_alive:
                runtime.call(
                    builder.before(call.next), "tag_open", room, pointer, size, description
                )
        for place, has_returned in ends:
            flag = module.constant(module.i32, has_returned)
            runtime.call(builder.before(place), "tag_close", room, pointer, description, flag)
        alloca.replace_with(pointer)
    if chosen.scopes.dynamic:
        _tag_dynamic(runtime, body, chosen.scopes.dynamic, exits)
    for marker in body.lifetimes:  # so each room keeps a place of its own
        if marker.local in chosen.tagged or marker.local in chosen.scopes.dynamic:
            marker.instruction.erase()
    for alloca in (*chosen.tagged, *chosen.scopes.dynamic):
        alloca.erase()


def _tag_dynamic(runtime: Runtime, body: Body, allocas: list[Value], exits: list[Value]) -> None:
    module, builder = body.module, Builder(body.module)
    for alloca in allocas:
        description = describe_local(body, Local(alloca, 0, []), name_of_local(module, alloca))
        scale = module.size_of(alloca.allocated_type)
        size = builder.before(alloca).multiply(builder.word(alloca.operand(0)), scale)
        padded = builder.add(size, 2 * TAG_GRANULE - 1)
        room = builder.allocate(module.i8, max(alloca.alignment, TAG_GRANULE), padded)
        pointer = runtime.call(builder, "tag_choose", room, returns=module.pointer)
        runtime.call(builder, "tag_open", room, pointer, size, description)
        alloca.replace_with(pointer)
    top = builder.before(body.graph.blocks[0].first).stack_pointer()
    restores = [(call, call.operand(0)) for call in body.stack_restores]
    for place, end in (*restores, *((place, top) for place in exits)):
        begin = builder.before(place).stack_pointer()
        size = builder.subtract(builder.word(end), builder.word(begin))
        runtime.call(builder, "tag_reset", begin, size)

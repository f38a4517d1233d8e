"""Move the locals that need red zones into one frame, which normally lies off the stack.

    char name[5];               frame = the thread's next free slot, or room on the stack
    int count;          ->      [ header | name ... | count ... ]
    use(name, &count);          write its shadow; use(frame + 32, frame + 64)
    return;                     mark all of it as returned, and free the slot

checkers/address/frames.h describes the slots. VLAs and alloca stay on the stack.
"""

import re

from redzone.abi import address as abi
from redzone.abi.address import GRANULE, Poison
from redzone.analysis.scopes import Local
from redzone.analysis.steps import Body, Lifetime
from redzone.instrument.address.locals import Locals
from redzone.instrument.address.shadow import (
    next_frames,
    red_zone_for,
    round_up,
    shadow_address,
    shadow_of_object,
)
from redzone.instrument.address.unit import Unit
from redzone.instrument.functions import last_chance
from redzone.instrument.locals import covering
from redzone.llvm import Builder, Opcode, Predicate, Value

_ACCESSES = (Opcode.LOAD, Opcode.STORE, Opcode.CMPXCHG, Opcode.ATOMIC_RMW, Opcode.FENCE)
_ENTRIES = {"runtime": "enter", "always": "enter_off_stack", "never": "enter_on_stack"}
_LONGEST_INLINE_RUN = 96  # bytes of shadow
_LONG_RUN = re.compile(rb"(.)\1{%d,}" % _LONGEST_INLINE_RUN, re.DOTALL)


def build(unit: Unit, body: Body, locals_: Locals) -> None:
    exits = [last_chance(exit_) for exit_ in body.exits]
    if locals_.dynamic:
        _pad_dynamic_locals(unit, body, locals_, exits)
    if locals_.framed:
        _Frame(unit, body, locals_).build(exits)


class _Frame:
    def __init__(self, unit: Unit, body: Body, locals_: Locals) -> None:
        self._unit = unit
        self._body = body
        self._locals = locals_
        self._offsets: dict[Value, int] = {}
        self._alignment = 16
        end = abi.FRAME_HEADER
        # Smallest first, so that a red zone also suits the local on its left.
        for local in sorted(locals_.framed.values(), key=lambda local: local.size):
            alignment = max(16, local.alloca.alignment)
            self._alignment = max(self._alignment, alignment)
            gap = red_zone_for(local.size)
            start = round_up(max(end + gap * bool(self._offsets), gap), alignment)
            self._offsets[local.alloca] = start
            end = start + local.size
        self._size = round_up(end + gap, 32)

    def build(self, exits: list[Value]) -> None:
        unit, locals_ = self._unit, self._locals
        builder = unit.builder
        frame, room = self._enter()
        shadow = shadow_address(builder, frame)
        image = bytearray([Poison.STACK]) * (self._size // GRANULE)
        needed = set()
        for alloca, offset in self._offsets.items():
            local = locals_.framed[alloca]
            markers = self._markers_that_matter(local)
            needed.update(markers)
            contents = _scope_shadow(local, is_open=not any(marker.begins for marker in markers))
            image[offset // GRANULE : offset // GRANULE + len(contents)] = contents
        _write_shadow(unit, shadow, bytes(image))
        addresses = {
            alloca: builder.offset(frame, offset) for alloca, offset in self._offsets.items()
        }
        builder.jump(self._body.graph.blocks[0])

        for marker in self._body.lifetimes:
            if marker in needed:
                alloca = self._body.addresses.of(marker.local).base
                self._mark_scope(marker.instruction, frame, alloca, is_open=marker.begins)
        for call, maybe_alive in locals_.second_returns().items():
            for alloca in filter(self._offsets.__contains__, maybe_alive):
                self._mark_scope(call.next, frame, alloca, is_open=True)
        for exit_ in exits:
            self._leave(builder.before(exit_), frame, room)
        for alloca, address in addresses.items():
            _erase_markers(self._body, alloca)
            alloca.replace_with(address)
            alloca.erase()

    def _mark_scope(self, before: Value, frame: Value, alloca: Value, *, is_open: bool) -> None:
        builder = self._unit.builder.before(before)
        start = builder.offset(shadow_address(builder, frame), self._offsets[alloca] // GRANULE)
        _write_shadow(
            self._unit, start, _scope_shadow(self._locals.framed[alloca], is_open=is_open)
        )

    def _markers_that_matter(self, local: Local) -> list[Lifetime]:
        """A scope that opens with the function, or closes with it, needs no code of its own."""
        if not self._locals.is_scoped(local.alloca):
            return []
        graph = self._body.graph
        markers = [marker for marker in local.markers if not self._closes_with_function(marker)]
        if (
            markers[0].begins
            and sum(m.begins for m in markers) == 1
            and markers[0].instruction.block == graph.blocks[0]
        ):
            del markers[0]
        return markers

    def _closes_with_function(self, marker: Lifetime) -> bool:
        block = self._body.graph.number[marker.instruction.block]
        if marker.begins or self._body.graph.successors[block]:
            return False
        following = marker.instruction.next
        while following and not self._may_use_a_local(following):
            following = following.next
        return not following

    def _may_use_a_local(self, instruction: Value) -> bool:
        if instruction.opcode in (Opcode.CALL, Opcode.INVOKE):
            return not self._body.name_of(instruction.callee).startswith("llvm.lifetime.")
        return instruction.opcode in _ACCESSES

    def _enter(self) -> tuple[Value, Value]:
        """Start the function with new blocks, the last of which is left open."""
        unit, function = self._unit, self._body.function
        module, builder = unit.module, unit.builder
        old_entry = self._body.graph.blocks[0]
        entry = module.add_block(function, before=old_entry)
        builder.at_end(entry)
        for alloca in (*self._body.scalars.allocas, *self._locals.fixed):
            builder.move_here(alloca)
        room = builder.allocate(module.i8.array_of(self._size), self._alignment)
        size = module.constant(module.i64, self._size)
        if unit.options.strict:  # stale pointers in it would hide leaks
            builder.fill(room, 0, self._size)

        size_class = ((self._size - 1) // abi.SMALLEST_FRAME).bit_length()
        enter = _ENTRIES[unit.options.use_after_return]
        if size_class >= abi.FRAME_CLASSES or unit.options.use_after_return == "never":
            frame = unit.runtime.call(builder, enter, room, size, returns=module.pointer)
        else:
            is_free, is_in_use, taken = (
                module.add_block(function, before=old_entry) for _ in range(3)
            )
            rings = builder.intrinsic("llvm.threadlocal.address", next_frames(unit.runtime))
            ring = builder.offset(rings, 8 * size_class)
            slot = builder.load(module.pointer, ring)
            owner = builder.load(module.pointer, slot, is_volatile=True)
            builder.branch(
                builder.compare(Predicate.EQ, owner, module.null),
                likely=is_free,
                unlikely=is_in_use,
            )
            builder.at_end(is_free).store(
                builder.offset(slot, abi.SMALLEST_FRAME << size_class), ring
            )
            builder.jump(taken)
            found = unit.runtime.call(
                builder.at_end(is_in_use), enter, room, size, returns=module.pointer
            )
            builder.jump(taken)
            frame = builder.at_end(taken).phi((slot, is_free), (found, is_in_use))

        variables = [
            self._locals.describe(a, offset, self._locals.framed[a].size)
            for a, offset in self._offsets.items()
        ]
        # Volatile keeps these in order, for a signal handler that takes a frame meanwhile.
        builder.store(frame, builder.offset(room, abi.FRAME_SLOT_OFFSET), is_volatile=True)
        builder.store(room, frame, is_volatile=True)
        builder.store(
            module.address_in(unit.notes.symbol, unit.notes.frame(variables)),
            builder.offset(frame, abi.FRAME_NOTE_OFFSET),
        )
        return frame, room

    def _leave(self, builder: Builder, frame: Value, room: Value) -> None:
        module = self._unit.module
        is_off_stack = builder.compare(Predicate.NE, frame, room)
        returned = int.from_bytes(bytes([Poison.RETURNED]) * 8)
        pattern = builder.select(is_off_stack, module.constant(module.i64, returned), 0)
        shadow, count = shadow_address(builder, frame), self._size // GRANULE
        if count > _LONGEST_INLINE_RUN:
            byte = builder.binary(Opcode.AND, pattern, 0xFF)
            self._unit.runtime.call(
                builder, "fill_shadow", shadow, byte, module.constant(module.i64, count)
            )
        else:
            for offset in covering(count, 8):
                builder.store(pattern, builder.offset(shadow, offset), is_volatile=True)
        builder.store(module.null, frame, is_volatile=True)


def _erase_markers(body: Body, pointer: Value) -> None:
    for user in dict.fromkeys(pointer.users()):
        if user.opcode == Opcode.CALL and body.name_of(user.callee).startswith("llvm.lifetime."):
            user.erase()


def _scope_shadow(local: Local, *, is_open: bool) -> bytes:
    shadow = shadow_of_object(local.size)
    return shadow if is_open else bytes([Poison.OUT_OF_SCOPE]) * len(shadow)


def _write_shadow(unit: Unit, shadow: Value, contents: bytes) -> None:
    module, builder = unit.module, unit.builder
    done = 0
    for run in _LONG_RUN.finditer(contents):
        _store_bytes(builder, builder.offset(shadow, done), contents[done : run.start()])
        byte, count = (module.constant(module.i64, number) for number in (run[1][0], len(run[0])))
        unit.runtime.call(builder, "fill_shadow", builder.offset(shadow, run.start()), byte, count)
        done = run.end()
    _store_bytes(builder, builder.offset(shadow, done), contents[done:])


def _store_bytes(builder: Builder, to: Value, contents: bytes) -> None:
    if not contents:
        return
    module = builder.module
    width = min(16, 1 << len(contents).bit_length() - 1)
    type_ = module.integer_type(8 * min(width, 8))
    for offset in covering(len(contents), width):
        words = [
            module.constant(
                type_, int.from_bytes(contents[start : start + min(width, 8)], "little")
            )
            for start in range(offset, offset + width, 8)
        ]
        builder.store(
            module.vector(words) if width > 8 else words[0],
            builder.offset(to, offset),
            is_volatile=True,
        )


def _pad_dynamic_locals(unit: Unit, body: Body, locals_: Locals, exits: list[Value]) -> None:
    module, builder = unit.module, unit.builder
    at_entry = builder.before(body.graph.blocks[0].first).stack_pointer()
    for instruction in (*body.stack_restores, *exits):
        restored = at_entry if instruction in exits else instruction.operand(0)
        unit.runtime.call(
            builder.before(instruction), "leave_dynamic", builder.stack_pointer(), restored
        )

    for alloca in locals_.dynamic:
        builder.before(alloca)
        zone = max(2 * abi.FRAME_HEADER, alloca.alignment)
        size = builder.multiply(
            builder.word(alloca.operand(0)), module.size_of(alloca.allocated_type)
        )
        padded_size = builder.binary(Opcode.AND, builder.add(size, 2 * zone + 15), -16)
        padded = builder.allocate(module.i8, max(16, alloca.alignment), padded_size)
        if unit.options.strict:  # stale pointers in the red zones would hide leaks
            builder.fill(padded, 0, zone)
            builder.fill(
                builder.offset(padded, builder.subtract(padded_size, zone + 16)), 0, zone + 16
            )
        note = unit.notes.frame([locals_.describe(alloca, zone, abi.DYNAMIC_SIZE)])
        unit.runtime.call(
            builder,
            "enter_dynamic",
            padded,
            padded_size,
            size,
            module.address_in(unit.notes.symbol, note),
        )
        start = builder.offset(padded, zone)
        _erase_markers(body, alloca)
        alloca.replace_with(start)
        alloca.erase()

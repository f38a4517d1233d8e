"""Finds the block that an address belongs to. runtime/heap/debugger.c is the other end."""

from typing import NamedTuple

from redzone.debugger.memory import address_of, number, read, text

_ENTRY_SIZE, _NAME_SIZE = 32, 24
_HEADER = (
    "IHBxI"  # a `struct rz_header`: its stack, size, family and alignment, and the free's stack
)
_FAMILIES = ("malloc", "operator new", "operator new[]")
_DEEPEST = 256


class Block(NamedTuple):
    begin: int
    size: int
    is_freed: bool
    allocator: str
    allocated: tuple[int, ...]  # return addresses
    freed: tuple[int, ...]


class Heap:
    def __init__(self) -> None:
        self._layout: dict[str, int] = {}
        entry = address_of("__redzone_heap_layout")
        while entry and (name := text(entry)):
            self._layout[name] = number(entry + _NAME_SIZE)
            entry += _ENTRY_SIZE

    def untagged(self, pointer: int) -> int | None:
        """None unless it points into the heap."""
        layout = self._layout
        offset = pointer % 2**56 - layout.get("base", 0)
        if not layout or not 0 <= offset < layout["size"] * layout["aliases"]:
            return None
        return layout["base"] + offset % layout["size"]

    def block_at(self, address: int) -> Block | None:
        """The one in whose slot it lies."""
        layout = self._layout
        unit = (address - layout["base"]) // layout["unit_size"]
        if unit >= number(layout["units_used"]):
            return None
        first = number(number(layout["units"]) + unit * layout["unit"], "I")
        span = number(layout["spans"]) + first * layout["span"]
        is_in_use = number(span + layout["span.use"], "B") == layout["in_use"]
        if not is_in_use or unit >= first + number(span + layout["span.units"], "I"):
            return None
        size_class = number(span + layout["span.class"], "B")
        record = layout["classes"] + size_class * layout["class"]
        states = number(record + layout["class.states"])
        states += first * number(record + layout["class.states_per_unit"], "H")
        if not size_class:
            begin, end = read("QQ", span + layout["span.block"])
            return self._block(span + layout["span.header"], states, begin, end - begin)

        slot_size, count, margin = (
            number(record + layout[f"class.{field}"], "I")
            for field in ("slot_size", "slots", "margin")
        )
        slots = layout["base"] + first * layout["unit_size"] + margin
        index = min(max(address - slots, 0) // slot_size, count - 1)
        slot, moved = slots + index * slot_size, number(span + layout["span.moved_headers"])
        header = moved + index * layout["header"] if moved else slot
        _, size, kind, _ = read(_HEADER, header)
        alignment = 1 << (kind >> 2)
        begin = -(-(slot + layout["header"]) // alignment) * alignment
        return self._block(header, states + index, begin, size % 2**15)

    def _block(self, header: int, state_at: int, begin: int, size: int) -> Block | None:
        allocated, _, kind, freed = read(_HEADER, header)
        if (state := number(state_at, "B")) == self._layout["available"]:
            return None
        is_freed = state != self._layout["live"]
        stacks = self._stack(allocated), self._stack(freed * is_freed)
        return Block(begin, size, is_freed, _FAMILIES[kind % 4 % len(_FAMILIES)], *stacks)

    def _stack(self, trace: int) -> tuple[int, ...]:
        start = number(self._layout["trace_words"]) + 8 * trace
        return read("Q" * min(number(start), _DEEPEST), start + 8) if trace else ()

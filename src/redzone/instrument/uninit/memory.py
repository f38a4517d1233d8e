"""Loads, stores, fills and copies the shadow. checkers/uninit/shadow.h explains it.

x = load p          ->      mask = load shadow(p); if it is not 0, the runtime judges the bytes
store y, q          ->      store mask(y), shadow(q); if it is not 0, the runtime encodes it
"""

from redzone.abi import uninit as abi
from redzone.abi.uninit import Errand
from redzone.analysis.addresses import Address
from redzone.instrument.locals import covering
from redzone.instrument.runtime import Runtime
from redzone.instrument.uninit.masks import Mask, Masks
from redzone.instrument.uninit.x86_64 import At, Symbol
from redzone.llvm import Opcode, Predicate, Type, Value

LONGEST_INLINE = 128  # bytes of a fill or a copy
SHORTEST_RAW_COPY = 4  # fewer bytes are judged first, while they still have their neighbours

_WIDEST_STORE = 16
_LONGEST_COMPARISON = 32
_NEARBY = 4096


class Memory:
    def __init__(self, runtime: Runtime, masks: Masks) -> None:
        self._runtime = runtime
        self._module = runtime.module
        self._masks = masks
        self._builder = masks.builder
        self._assembly = masks.assembly
        self._known: dict[object, tuple[Value, int]] = {}

    def forget_addresses(self) -> None:
        """At the start of a block, and at a call, across which one is not worth a register."""
        self._known.clear()

    def shadow_of(self, pointer: Value, address: Address) -> Value:
        builder, known = self._builder, self._known.get(address[:2])
        if not known or abs(address.offset - known[1]) > _NEARBY:
            is_field = not address.terms and abs(address.offset) <= _NEARBY
            start, offset = (address.base, 0) if is_field else (pointer, address.offset)
            flipped = builder.pointer(self._assembly.flip(builder.word(start)))
            known = self._known[address[:2]] = flipped, offset
        return builder.offset(known[0], abi.UNINIT_SHADOW_OFFSET + address.offset - known[1])

    def load_raw(self, shadow: Value, size: int) -> Value:
        return self._builder.load_unaligned(self._bytes(size), shadow)

    def load_mask(self, shadow: Value, type_: Type, *, is_bool: bool) -> Value:
        builder, masks, size = self._builder, self._masks, self._module.stored_size_of(type_)
        if size in (1, 2, 4, 8):
            raw = self.load_raw(shadow, size)
            mask = self._assembly.refine(raw, Errand.LOAD, (size, is_bool), [At(shadow)])
            return masks.shaped(mask, type_)
        self._settle(shadow, size)
        lanes = self._module.i8.vector_of(size)
        settled = builder.load(lanes, shadow, is_volatile=True)
        settled.set_alignment(1)
        are_unset = builder.compare(Predicate.NE, settled, self._module.zero(lanes))
        return masks.shaped(masks.flat(builder.cast(Opcode.SEXT, are_unset, lanes)), type_)

    def store_mask(self, shadow: Value, size: int, mask: Mask, origin: Value | int) -> None:
        """After the store of the value."""
        if not mask:
            self._repeat(shadow, size, self._module.zero(self._module.i64))
            return
        builder, flat = self._builder, self._masks.flat(mask)
        if flat.type.bits != 8 * size:
            mask = builder.resize(flat, self._module.integer_type(8 * size))
        builder.store(mask, shadow)
        test = self._masks.testable(mask)
        self._assembly.when(test, Errand.STORE, (), [At(shadow), size, origin])

    def copy(self, to: Value, source: Value, size: int) -> None:
        if size < SHORTEST_RAW_COPY:
            self._settle(source, size)
        for offset, piece in self._pieces(source, size).items():
            self._builder.store(piece, self._builder.offset(to, offset))

    def check_compared(self, shadows: list[Value], arguments: list[Value], via: Value) -> None:
        """Before a call of memcmp that the code generator may expand."""
        size = arguments[2].integer or 0
        pieces = (piece for shadow in shadows for piece in self._pieces(shadow, size).values())
        any_ = self._masks.either(*pieces)
        assert any_
        handed = At(arguments[0]), At(arguments[1]), size, Symbol(via)
        self._assembly.when(self._masks.testable(any_), Errand.MEMCMP, (), handed)

    def _pieces(self, shadow: Value, size: int) -> dict[int, Value]:
        width, offset = _width_for(size), self._builder.offset
        return {at: self.load_raw(offset(shadow, at), width) for at in covering(size, width)}

    def _settle(self, shadow: Value, size: int) -> None:
        test = self._masks.testable(self.load_raw(shadow, size))
        self._assembly.when(test, Errand.SETTLE, (), [At(shadow), size])

    def clear(self, pointer: Value, address: Address, size: int) -> None:
        if size <= LONGEST_INLINE:
            self.store_mask(self.shadow_of(pointer, address), size, None, 0)
        else:
            self.clear_range(pointer, self._module.constant(self._module.i64, size))

    def clear_range(self, pointer: Value, size: Value) -> None:
        self._runtime.call(self._builder, "uninit_clear", pointer, size)

    def fill(self, pointer: Value, address: Address, size: Value, record: Value) -> None:
        builder, word = self._builder, self._module.i64
        if not 0 < (fixed := size.integer or 0) <= LONGEST_INLINE:
            self._runtime.call(builder, "uninit_fill", pointer, size, record)
            return
        self._repeat(pointer, fixed, builder.load(word, record))
        shadow = builder.load(word, builder.offset(record, abi.UNINIT_ORIGIN_SHADOW))
        self._repeat(self.shadow_of(pointer, address), fixed, shadow)

    def start_object(self, local: Value, size: Value, record: Value | None) -> None:
        """Reset its flags. With `record`, they say that it is that origin itself."""
        builder, module = self._builder, self._module
        local.set_alignment(max(local.alignment, abi.UNINIT_GRANULE))
        start = module.constant(module.i64, abi.UNINIT_ANY_START)
        if record:
            start = builder.load(module.i64, builder.offset(record, abi.UNINIT_ORIGIN_START))
        granules = -(-(size.integer or 0) // abi.UNINIT_GRANULE)
        if not 0 < granules <= 8:
            self._runtime.call(builder, "uninit_start", local, size, start)
            return
        index = builder.binary(Opcode.LSHR, builder.word(local), abi.UNINIT_GRANULE_BITS)
        flags = builder.pointer(builder.add(index, abi.UNINIT_FLAGS_BASE))
        builder.store(builder.resize(start, module.integer_type(8 * granules)), flags)

    def _repeat(self, to: Value, size: int, word: Value) -> None:
        if not size:
            return
        builder, module, width = self._builder, self._module, _width_for(size)
        if width == _WIDEST_STORE:
            pair = builder.with_lane(module.zero(module.i64.vector_of(2)), word, 0)
            piece = builder.shuffle(pair, pair, (0, 0))
        else:
            piece = builder.resize(word, module.integer_type(8 * width))
        for offset in covering(size, width):
            builder.store(piece, builder.offset(to, offset))

    def _bytes(self, size: int) -> Type:
        module = self._module
        return module.integer_type(8 * size) if size % 16 else module.i8.vector_of(size)


def is_inline_comparison(callee: str, arguments: list[Value]) -> bool:
    is_comparison = callee in ("memcmp", "bcmp") and len(arguments) == 3
    return is_comparison and 0 < (arguments[2].integer or 0) <= _LONGEST_COMPARISON


def _width_for(size: int) -> int:
    return min(_WIDEST_STORE, 1 << size.bit_length() - 1)

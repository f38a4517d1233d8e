"""The checks for AArch64, with the methods of those in x86_64.py.

Each ends in one unsigned comparison. checkers/address/entry_aarch64.c is the other end.
"""

from redzone.abi.address import GRANULE, REACH, SHADOW_OFFSET
from redzone.instrument.aarch64 import CLOBBERS, PASSED, call
from redzone.llvm import Builder, Opcode, Predicate, Value

# The operands: the address, the notes, the site's offset in them, an extra, and the two sides.
_CHECK = f"""\
cmp $4, $5
b.lo {PASSED}
mov x16, $0
mov x17, $3
{call("recheck")}b {PASSED}
.long ${{1:c}}+${{2:c}}-.
{PASSED}:"""


class Assembly:
    def __init__(self, builder: Builder, notes: Value) -> None:
        self._builder = builder
        self._module = module = builder.module
        self._notes = notes
        module.append_assembly(".weak __redzone_recheck")
        self._type = module.void.returned_from(module.pointer, module.pointer, *[module.i64] * 4)
        self._code = module.assembly(self._type, _CHECK, f"r,S,i,r,r,rI,{CLOBBERS}")

    def check_fixed(
        self,
        pointer: Value,
        size: int,
        site: int,
        shadow: Value | None = None,
        *,
        seems_aligned: bool = False,
    ) -> None:
        reach = self._reach(pointer, shadow)
        self._emit(pointer, site, reach, reach, self._number(REACH + 1 - size))

    def check_granules(self, pointer: Value, size: int, site: int) -> None:
        self.check_fixed(pointer, size, site)

    def check_range(self, pointer: Value, length: Value, site: int) -> None:
        reach = self._builder.intrinsic("llvm.uadd.sat", self._reach(pointer), length)
        self._emit(pointer, site, length, reach, self._number(REACH + 1))

    def check_derived(self, base: Value, offset: Value, size: int, site: int) -> None:
        """A base that is far from its access may be wild, so its shadow is then not read."""
        builder = self._builder
        is_near = builder.compare(Predicate.ULT, offset, REACH)
        start = builder.select(is_near, base, self._module.null)
        reach = builder.intrinsic("llvm.uadd.sat", self._reach(start), offset)
        self._emit(base, site, offset, reach, self._number(REACH + 1 - size))

    def check_bounds(self, start: Value, offset: Value, limit: Value, site: int) -> None:
        self._emit(start, site, offset, offset, limit)

    def _reach(self, pointer: Value, shadow: Value | None = None) -> Value:
        """The pointer's shadow, and its position in the granule."""
        builder = self._builder
        address = builder.word(pointer)
        if not shadow:
            place = builder.add(builder.binary(Opcode.LSHR, address, 3), SHADOW_OFFSET)
            shadow = builder.load(self._module.i8, builder.pointer(place), is_volatile=True)
        return builder.add(builder.word(shadow), builder.binary(Opcode.AND, address, GRANULE - 1))

    def _number(self, value: int) -> Value:
        return self._module.constant(self._module.i64, value)

    def _emit(self, pointer: Value, site: int, extra: Value, value: Value, limit: Value) -> None:
        arguments = pointer, self._notes, self._number(site), extra, value, limit
        self._builder.call_as(self._type, self._code, *arguments)

"""The checks, as inline assembly.

A check is a compare and a branch that is not taken. Its failure path lies outside the function
and changes no register, so the code generator sees neither a call nor a new block, and both the
program and its compilation stay fast. checkers/address/entry_x86_64.c is the other end.
"""

from redzone.abi.address import GRANULE, GRANULE_BITS, REACH, SHADOW_OFFSET
from redzone.instrument.stubs import AFTER_PUSH, RESUME, open_stubs, out_of_line
from redzone.llvm import Builder, Function, Opcode, Type, Value

# Operands 0 to 2 are always the address, the notes, and the site's offset in them.
_STUB = """\
.Lrz_fail${{:uid}}:
leaq $0, %r11
{call}@GOTPCREL(%rip)
.byte 0xa8, {limit}, 0xa9
.long ${{1:c}}+${{2:c}}-."""

_FIND_SHADOW = f"leaq $0, %r11\nshrq $${GRANULE_BITS}, %r11\n"
_LOAD_SHADOW = _FIND_SHADOW + f"movzbl {SHADOW_OFFSET}(%r11), %r11d\n"
# With an offset that is too large or negative, the first branch spares the load.
_TEST_DERIVED = f"""\
cmpq $${REACH}, $3
jae .Lrz_fail${{:uid}}
{_LOAD_SHADOW}addq $3, %r11
addq $5, %r11
cmpq $4, %r11"""
_CALL = "call *__redzone_recheck"
# The inline test fails in an object's last granule. An aligned address is soon cleared.
_CALL_UNLESS_ALIGNED = f"""\
testb $${GRANULE - 1}, %r11b
jnz .Lrz_call${{:uid}}
shrq $${GRANULE_BITS}, %r11
cmpb $$${{3:c}}+{GRANULE - 1}, {SHADOW_OFFSET}(%r11)
jbe {RESUME}
shlq $${GRANULE_BITS}, %r11
.Lrz_call${{:uid}}:
{_CALL}"""
_CALL_WITH = f"pushq $3\n{AFTER_PUSH}call *__redzone_recheck_with"
_CALL_DERIVED = f"pushq $3\n{AFTER_PUSH}call *__redzone_recheck_derived"

# Operand 0 is the extent's base, 3 the access, and 4 and 5 the extent's ends. What lies near the
# base is learnt from its shadow, with no call.
_TEST_EXTENT = "cmpq $4, $3\njb .Lrz_fail${:uid}\ncmpq $5, $3"
_LEARN_NEAR = f"""\
movq $3, %r11
subq $0, %r11
cmpq $${REACH}, %r11
jae .Lrz_call${{:uid}}
movq $0, %r11
andq $$-{GRANULE}, %r11
addq $${REACH}, %r11
movq %r11, $5
movq $0, %r11
shrq $${GRANULE_BITS}, %r11
movzbl {SHADOW_OFFSET}(%r11), %r11d
subq %r11, $5
cmpq $5, $3
jb {RESUME}
.Lrz_call${{:uid}}:
leaq $0, %r11
{_CALL_WITH}"""


class Assembly:
    def __init__(self, builder: Builder, notes: Value) -> None:
        self._builder = builder
        self._module = module = builder.module
        self._notes = notes
        self._prepared: set[Function] = set()
        for suffix in ("", "_with", "_derived"):
            module.append_assembly(f".weak __redzone_recheck{suffix}")
        self._byte_in_memory = module.type_attribute("elementtype", module.i8)
        limit = f"${{3:c}}+{GRANULE - 1}"
        tests = {
            False: (_FIND_SHADOW + f"cmpb $3, {SHADOW_OFFSET}(%r11)", "i"),
            True: ("cmpb $3, ${4:b}", "i,r"),
        }
        self._fixed = {
            (is_loaded, seems_aligned): self._define(
                test, jump="ja", call=call, limit=limit, extra=extra
            )
            for is_loaded, (test, extra) in tests.items()
            for seems_aligned, call in ((False, _CALL), (True, _CALL_UNLESS_ALIGNED))
        }
        self._exact = self._define(
            tests[False][0], jump="ja", call=_CALL, limit="${3:c}", extra="i"
        )
        self._range = self._define(
            _LOAD_SHADOW + f"addq $4, %r11\ncmpq $${REACH}, %r11",
            jump="ja", call=_CALL_WITH, extra="re,re",
        )  # fmt: skip
        self._derived = self._define(
            _TEST_DERIVED, jump="ja", call=_CALL_DERIVED, extra="r,i,r", limit="${4:c}"
        )
        self._bounds = self._define("cmpq $4, $3", jump="jae", call=_CALL_WITH, extra="r,re")
        self._extent = self._define(_TEST_EXTENT, jump="jae", call=_LEARN_NEAR, extra="r,*m,*m")

    def _define(
        self, test: str, *, jump: str, call: str, extra: str, limit: str = "0"
    ) -> tuple[Type, Value]:
        module = self._module
        others = (module.pointer if each == "*m" else module.i64 for each in extra.split(","))
        type_ = module.void.returned_from(module.pointer, module.pointer, module.i64, *others)
        stub = out_of_line(_STUB.format(call=call, limit=limit))
        code = f"{test}\n{jump} .Lrz_fail${{:uid}}{stub}"
        return type_, module.assembly(type_, code, f"*m,i,i,{extra},~{{r11}},~{{flags}}")

    def check_fixed(
        self,
        pointer: Value,
        size: int,
        site: int,
        shadow: Value | None = None,
        *,
        seems_aligned: bool = False,
    ) -> None:
        """`shadow` is the pointer's shadow byte, if that has been loaded already."""
        limit = self._number(REACH - (GRANULE - 1) - size)
        self._emit(
            self._fixed[bool(shadow), seems_aligned], pointer, site, limit, *filter(None, [shadow])
        )

    def check_granules(self, pointer: Value, size: int, site: int) -> None:
        """For a pointer that starts a granule. It stays inline up to an object's very end."""
        self._emit(self._exact, pointer, site, self._number(REACH - size))

    def check_range(self, pointer: Value, length: Value, site: int) -> None:
        builder = self._builder
        needed = builder.add(builder.binary(Opcode.AND, builder.word(pointer), GRANULE - 1), length)
        self._emit(self._range, pointer, site, length, needed)

    def check_derived(self, base: Value, offset: Value, size: int, site: int) -> None:
        """Passes if all from the base to the end of the access is valid."""
        builder = self._builder
        misalignment = builder.binary(Opcode.AND, builder.word(base), GRANULE - 1)
        self._emit(self._derived, base, site, offset, self._number(REACH - size), misalignment)

    def check_bounds(self, start: Value, offset: Value, limit: Value, site: int) -> None:
        """Fails unless `offset < limit`, both unsigned."""
        self._emit(self._bounds, start, site, offset, limit)

    def check_extent(self, extent: Value, pointer: Value, site: int) -> None:
        """Fails unless the pointer lies in what a `struct rz_extent` has learnt."""
        builder = self._builder
        ends = builder.offset(extent, 8), builder.offset(extent, 16)
        call = self._emit(self._extent, extent, site, builder.word(pointer), *ends)
        for position in (5, 6):
            call.add_to_call(self._byte_in_memory, position)

    def _number(self, value: int) -> Value:
        return self._module.constant(self._module.i64, value)

    def _emit(self, check: tuple[Type, Value], pointer: Value, site: int, *extra: Value) -> Value:
        call = self._builder.call_as(*check, pointer, self._notes, self._number(site), *extra)
        call.add_to_call(self._byte_in_memory, 1)
        if (function := Function(call.block.function)) not in self._prepared:
            self._prepared.add(function)
            open_stubs(self._module, function)
        return call

"""The test for "already recorded", as inline assembly.

It looks the access up in the thread's filter, whose layout checkers/race/filter.h explains.
The operands are the address and the filter's entries. checkers/race/misses.c has the ways on.
"""

from collections import Counter
from functools import cache

from redzone.abi.race import (
    FILTER_HEAD,
    FILTER_MASK,
    FILTER_SALT,
    FILTER_TAIL,
    FILTER_WHOLE,
    GRANULE,
    WIDEST_TEST,
)
from redzone.instrument.runtime import Runtime
from redzone.instrument.x86_64 import MISS, allow_stubs, how, stub
from redzone.llvm import Builder, Function, Value

# The filter's header, as offsets from its entries.
_HEAD, _TAIL, _WHOLE = -FILTER_HEAD, -FILTER_TAIL, -FILTER_WHOLE
_SALT, _MASK = -FILTER_SALT, -FILTER_MASK

# Leaves the offset of the entry in r10, and the salted address in r11.
_LOCATE = f"leaq $0, %r11\nmovl {_MASK}($1), %r10d\nandl %r11d, %r10d\naddq {_SALT}($1), %r11\n"


_SIZES_WITH_ENTRIES = (1, 2, 4, 8)

# LLVM's code generator takes time that is quadratic in the tests which share one register. So
# further ones load the filter for themselves, in a way that it cannot merge.
_MOST_SHARING_FILTER = 4000
_LOAD_FILTER = "movq __redzone_filter@GOTTPOFF(%rip), $0\nmovq %fs:($0), $0"


def _test(size: int, is_write: bool, is_aligned: bool) -> str:
    def by_position(table: int, register: str) -> str:
        row = GRANULE * is_write + min(size, GRANULE) - 1
        return f"{table + 8 * GRANULE * row}($1,{register},8)"

    if size > WIDEST_TEST or (size > GRANULE and size % GRANULE):  # the runtime tests these
        return MISS.replace("jnz", "jmp")
    if is_aligned and size < GRANULE:
        compare = f"movq ($1,%r10), %r10\nxorq %r11, %r10\nandl $${GRANULE - 1}, %r11d\n"
        return f"{_LOCATE}{compare}testq %r10, {by_position(_HEAD, '%r11')}\n{MISS}"
    needs = [f"{_WHOLE + 8 * is_write}($1)"] * (size // GRANULE)
    code = _LOCATE
    if not is_aligned:
        needs = [by_position(_HEAD, "%r9"), *needs[1:], by_position(_TAIL, "%r9")]
        code += f"movl %r11d, %r9d\nandl $${GRANULE - 1}, %r9d\n"
    for index, needed in enumerate(needs):
        if index:  # undo the last comparison, and move on
            code += f"\nxorq {8 * index - 8}($1,%r10), %r11\naddq $${GRANULE}, %r11\n"
        code += f"xorq {8 * index}($1,%r10), %r11\ntestq %r11, {needed}\n{MISS}"
    return code


class Assembly:
    def __init__(self, builder: Builder, runtime: Runtime) -> None:
        self._builder = builder
        self._runtime = runtime
        self._module = module = builder.module
        self._type = module.void.returned_from(module.pointer, module.pointer)
        self._byte_in_memory = module.type_attribute("elementtype", module.i8)
        self._defined = cache(self._define)
        self._declared = cache(self._declare)
        self._tests: Counter[Value] = Counter()

    def _declare(self, entry: str) -> str:
        self._module.append_assembly(f".weak __redzone_{entry}")
        return entry

    def _define(self, size: int, is_write: bool, is_aligned: bool) -> Value:
        verb = "write" if is_write else "read"
        entry = self._declared(
            f"race_{verb}{size}" if size in _SIZES_WITH_ENTRIES else "race_access"
        )
        code = _test(size, is_write, is_aligned) + stub(entry, how(size, is_write))
        clobbers = "~{r9}," * ("%r9" in code) + "~{r10},~{r11},~{flags}"
        return self._module.assembly(self._type, code, f"*m,r,{clobbers}")

    def prepare(self, function: Function) -> Value:
        """Returns the filter's entries."""
        module, builder = self._module, self._builder.before(function.blocks()[0].first)
        allow_stubs(module, function)
        return builder.load(module.pointer, self._runtime.thread_local("filter", module.pointer))

    def test(
        self, filter_: Value, pointer: Value, size: int, is_write: bool, alignment: int
    ) -> None:
        code = self._defined(size, is_write, alignment >= min(size, GRANULE))
        self._tests[filter_] += 1
        if self._tests[filter_] > _MOST_SHARING_FILTER:
            type_ = self._module.pointer.returned_from()
            filter_ = self._builder.call_as(type_, self._module.assembly(type_, _LOAD_FILTER, "=r"))
        call = self._builder.call_as(self._type, code, pointer, filter_)
        call.add_to_call(self._byte_in_memory, 1)

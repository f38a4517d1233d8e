"""Turns each marker into a test of the cells, or into a call of the runtime.

The test compares four cells at once with the type's number, as checkers/type/types.h says.
"""

from functools import cache

from redzone.abi.type import SHADOW_FLIPPED_BIT, SKEW
from redzone.instrument.runtime import Runtime
from redzone.instrument.stubs import RESUME
from redzone.instrument.type.events import Event, Verb
from redzone.instrument.type.layouts import Layout
from redzone.instrument.type.tables import Tables
from redzone.instrument.type.tags import Tag
from redzone.instrument.x86_64 import MISS, allow_stubs, how, stub
from redzone.llvm import Builder, Function, Value

_COMPARE = "xorq $1, %r11\ntestq %r11, ${1:H}\n"
_LONGEST_TESTED = 8


class Lowering:
    def __init__(self, runtime: Runtime, tables: Tables) -> None:
        self._runtime = runtime
        self._tables = tables
        self._module = module = runtime.module
        self._builder = Builder(module)
        self._type = module.void.returned_from(module.pointer, module.pointer)
        self._byte_in_memory = module.type_attribute("elementtype", module.i8)
        self._assembly = cache(self._define_assembly)
        self._prepare = cache(lambda function: allow_stubs(module, Function(function)))
        module.append_assembly(".weak __redzone_type_access")

    def lower(self, event: Event) -> None:
        builder, size = self._builder.before(event.before), event.size.integer
        span = size and size + (not event.is_aligned)  # from an even address
        if isinstance(event.detail, Tag):
            self._test(event, event.detail.size, self._tables.tag(event.detail))
        elif event.verb == Verb.ERASE and size and span and 0 < span <= _LONGEST_TESTED:
            self._test(event, size, self._tables.no_tag((span + 1) // 2))
        else:
            is_laid_out = isinstance(event.detail, Layout)
            last = self._tables.layout(event.detail) if is_laid_out else event.source
            arguments = filter(None, (event.pointer, event.size, last))
            call = self._runtime.call(builder, f"type_{event.verb}", *arguments)
            call.add_to_call(self._module.attribute("nomerge"))
        event.before.erase()

    def _test(self, event: Event, size: int, tag: Value) -> None:
        self._prepare(event.before.block.function)
        code = self._assembly(size, event.verb != Verb.READ, event.is_aligned)
        call = self._builder.call_as(self._type, code, event.pointer, tag)
        call.add_to_call(self._module.attribute("nomerge"))
        for index in (1, 2):
            call.add_to_call(self._byte_in_memory, index)

    def _define_assembly(self, size: int, is_write: bool, is_aligned: bool) -> Value:
        rounding = "" if is_aligned else "andq $$-2, %r11\n"
        code = f"leaq $0, %r11\n{rounding}btcq $${SHADOW_FLIPPED_BIT}, %r11\n"
        code += f"movq {SKEW}(%r11), %r11\n{_COMPARE}{MISS}"
        # Memory that has no type may be read as any.
        if_untyped = "" if is_write else f"{_COMPARE}jz {RESUME}\n"
        code += stub("type_access", how(size, is_write), "$1", if_untyped)
        return self._module.assembly(self._type, code, "*m,*m,~{r10},~{r11},~{flags}")

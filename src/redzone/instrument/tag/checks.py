"""Compares tags before each access that needs it, as checkers/tags/software/shadow.h keeps them."""

from functools import cache

from redzone.abi.shared import HEAP_BASE, HEAP_SPACE_BITS
from redzone.abi.tags import (
    TAG_CELLS_BASE,
    TAG_GRANULE,
    TAG_GRANULE_BITS,
    TAG_SHIFT_AARCH64,
    TAG_SHIFT_X86_64,
)
from redzone.analysis.addresses import is_inside
from redzone.analysis.known import drop_known
from redzone.analysis.rechecks import plan_rechecks, signalling_stores
from redzone.analysis.steps import Access, Body, Call, Lifetime, Step, Synchronisation
from redzone.instrument import aarch64, masked, x86_64
from redzone.instrument.functions import keep_frame_during
from redzone.instrument.globals import Globals
from redzone.instrument.options import TagOptions
from redzone.instrument.runtime import Runtime
from redzone.instrument.source import location_of
from redzone.instrument.stubs import RESUME
from redzone.instrument.tag.locals import Plan
from redzone.llvm import Builder, Function, Global, Kind, Opcode, Value

_HEAP_TOP_BITS = HEAP_BASE >> HEAP_SPACE_BITS

# Two objects with one tag lie further apart than this, so it is enough to test both ends.
_LONGEST_TESTED = 2 * TAG_GRANULE


def _for_x86_64(span: int, how: int) -> tuple[str, str]:
    """A pointer outside the heap and an object's last granule are settled out of line."""
    test = f"""\
leaq $0, %r11
shrq $${TAG_GRANULE_BITS}, %r11
movl %r11d, %r10d
shrq $${TAG_SHIFT_X86_64 - TAG_GRANULE_BITS}, %r11
cmpb %r11b, {TAG_CELLS_BASE}(%r10)
{x86_64.MISS}"""
    second_test = f"""\
movzbl {TAG_CELLS_BASE}(%r10), %r10d
xorb %r11b, %r10b
shrq $${HEAP_SPACE_BITS - TAG_SHIFT_X86_64}, %r11
cmpq $${_HEAP_TOP_BITS}, %r11
jne {RESUME}
testb $$15, %r10b
jnz .Lrz_call${{:uid}}
leaq $0, %r11
shlb $$4, %r11b
subb %r11b, %r10b
jb .Lrz_call${{:uid}}
cmpb $${min(span, 15) << 4 | span >> 4}, %r10b
jae {RESUME}
.Lrz_call${{:uid}}:
"""
    return test + x86_64.stub("tag_access", how, "$1", second_test), "*m,*m,~{r10},~{r11},~{flags}"


def _for_aarch64(span: int, how: int) -> tuple[str, str]:
    code = f"""\
ubfx x16, $0, {TAG_GRANULE_BITS}, 44
ldrh w16, [$2, x16, lsl 1]
eor x16, x16, $0, lsr {TAG_SHIFT_AARCH64}
cbz x16, {aarch64.PASSED}
lsr x17, $0, {TAG_SHIFT_AARCH64}
cbz x17, {aarch64.PASSED}
ubfiz x17, $0, 8, {TAG_GRANULE_BITS}
add x17, x17, {span << 8}
tst x16, 255
ccmp x17, x16, 2, eq
b.ls {aarch64.PASSED}
mov x16, $1
mov w17, {how}
{aarch64.call("tag_access")}{aarch64.PASSED}:"""
    return code, f"r,r,r,{aarch64.CLOBBERS}"


class Checker:
    def __init__(
        self,
        runtime: Runtime,
        nofree_nosync: set[Function],
        globals_: Globals | None,
        options: TagOptions,
    ) -> None:
        self._runtime = runtime
        self._module = module = runtime.module
        self._builder = Builder(module)
        self._nofree_nosync = nofree_nosync
        self._globals = globals_
        self._options = options
        self._is_x86 = not module.is_for_aarch64
        self._cells = [] if self._is_x86 else [module.constant(module.i64, TAG_CELLS_BASE)]
        types = (module.pointer, module.pointer, *(cells.type for cells in self._cells))
        self._type = module.void.returned_from(*types)
        self._assembly = cache(self._define_assembly)
        module.append_assembly(".weak __redzone_tag_access")

    def check(self, body: Body, plan: Plan | None) -> None:
        """Without a plan, locals have no tags."""

        def invalidates(step: Step) -> bool:
            if isinstance(step, Call):
                return step.callee not in self._nofree_nosync
            if isinstance(step, Lifetime):
                return bool(plan) and not step.begins
            return isinstance(step, Synchronisation)

        accesses = [access for access in body.accesses if self._may_fail(access, plan)]
        rechecks = []
        if self._options.optimise_checks:
            kept = drop_known(body, accesses, invalidates, signalling_stores(body))
            rechecks = plan_rechecks(body, accesses, set(kept), invalidates)
            accesses = kept
        if self._is_x86 and (accesses or body.masked):
            x86_64.allow_stubs(self._module, body.function)
        places = [(access, access.instruction) for access in accesses]
        places += [(each.access, place) for each in rechecks for place in each.places]
        for access, place in places:
            instruction = access.instruction
            self._builder.before(place, location_of(access))
            is_plain = instruction.opcode in (Opcode.LOAD, Opcode.STORE)
            is_aligned = is_plain and access.size <= min(instruction.alignment, TAG_GRANULE)
            self._check(access.pointer, access.size, access.is_write, is_aligned=is_aligned)
        for instruction in body.masked:
            self._check_lanes(body, instruction)
        external = [c.instruction for c in body.calls if c.callee and c.callee.is_declaration]
        for call in (*external, *body.library_copies):
            keep_frame_during(call)

    def _may_fail(self, access: Access, plan: Plan | None) -> bool:
        base = access.address.base
        if base.opcode == Opcode.ALLOCA:
            return bool(plan and (base in plan.tagged or base not in plan.scopes.fixed))
        if base.kind != Kind.GLOBAL_VARIABLE:
            return True
        if not self._globals:
            return False
        variable = Global(base)
        return not (
            self._globals.is_as_declared(variable)
            and is_inside(access.address, access.size, self._module.size_of(variable.value_type))
        )

    def _check(self, pointer: Value, size: int, is_write: bool, *, is_aligned: bool) -> None:
        if size > _LONGEST_TESTED:
            self._check_range(pointer, self._module.constant(self._module.i64, size), is_write)
        elif is_aligned or size == 1:
            self._test(pointer, size, pointer, x86_64.how(size, is_write))
        else:
            # A short granule between the two ends would be followed by one with another tag.
            for end in (pointer, self._builder.offset(pointer, size - 1)):
                self._test(end, 1, pointer, x86_64.how(size, is_write))

    def _check_range(self, pointer: Value, length: Value, is_write: bool) -> None:
        flag = self._module.constant(self._module.i32, is_write)
        self._runtime.call(self._builder, "tag_range", pointer, length, flag)

    def _check_lanes(self, body: Body, call: Value) -> None:
        builder = self._builder
        if not (access := masked.take_apart(builder, body, call)):
            return
        if access.is_packed:
            self._check_range(access.where, access.packed_length(builder), access.is_write)
            return
        for pointer in access.pointers(builder, instead=self._module.null):
            self._check(pointer, access.size, access.is_write, is_aligned=False)

    def _test(self, tested: Value, span: int, start: Value, how: int) -> None:
        code = self._assembly(span, how)
        call = self._builder.call_as(self._type, code, tested, start, *self._cells)
        call.add_to_call(self._module.attribute("nomerge"))
        for index in (1, 2) * self._is_x86:
            call.add_to_call(self._module.type_attribute("elementtype", self._module.i8), index)

    def _define_assembly(self, span: int, how: int) -> Value:
        write = _for_x86_64 if self._is_x86 else _for_aarch64
        return self._module.assembly(self._type, *write(span, how))

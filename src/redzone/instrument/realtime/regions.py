"""Marks where nonblocking functions begin and end, and where blocking ones begin.

    void mix() [[clang::nonblocking]] {         void mix() {
                                                  struct rz_region region = {..., "mix"};
                                                  nonblocking++;
      work();                             ->      try { work(); }
                                                  finally { region.seal = 0; nonblocking--; }
    }                                           }

`nonblocking` is the runtime's thread-local. A function that cannot reach other code needs no
marks, so small helpers stay as fast as they were.
"""

from redzone.abi.realtime import REGION_SEAL
from redzone.analysis.effects import is_final
from redzone.instrument.functions import changeable_functions, last_chance
from redzone.instrument.runtime import Runtime
from redzone.instrument.source import d_name
from redzone.instrument.unwinding import resume_before_leaving
from redzone.llvm import Builder, Function, Module, Opcode, Value, demangle

NONBLOCKING, BLOCKING = "sanitize_realtime", "sanitize_realtime_blocking"
# The first use of a library's thread-local allocates it.
_INTRINSICS_THAT_CALL = ("llvm.threadlocal.", "llvm.coro.")


def mark_blocking(runtime: Runtime) -> set[str]:
    """Returns their names. Each keeps its frame, so that the next one is the call's."""
    module, builder = runtime.module, Builder(runtime.module)
    blocking = [function for function in changeable_functions(module) if function.has(BLOCKING)]
    for function in blocking:
        for attribute in (BLOCKING, NONBLOCKING, "alwaysinline", "memory"):
            function.remove(attribute)
        function.add(module.attribute("noinline"))
        builder.before(_first_step(function))
        runtime.call(builder, "blocking", _name_of(module, function)).forbid_tail_call()
    return {function.name for function in blocking}


def mark_regions(runtime: Runtime) -> None:
    """A coroutine waits until LLVM has split it, as each piece is entered and left on its own."""
    module = runtime.module
    marked = [
        function
        for function in changeable_functions(module)
        if function.has(NONBLOCKING) and not function.has("presplitcoroutine")
    ]
    closed = _reaching_no_other_code(module, marked)
    for function in marked:
        function.remove(NONBLOCKING)
        if function not in closed and not function.has("disable_sanitizer_instrumentation"):
            _mark_region(runtime, function)


def _mark_region(runtime: Runtime, function: Function) -> None:
    module, builder = runtime.module, Builder(runtime.module)
    resume_before_leaving(module, function)
    function.remove("memory")
    variable = runtime.thread_local("nonblocking", module.i64)
    zero = module.zero(module.i64)

    def count() -> tuple[Value, Value]:
        address = builder.intrinsic("llvm.threadlocal.address", variable)
        return address, builder.load(module.i64, address, is_volatile=True)

    record = builder.before(function.blocks()[0].first).allocate(module.i64.array_of(4), 8)
    builder.before(_first_step(function))
    address, depth = count()
    seal = builder.add(builder.word(record), REGION_SEAL)
    fields = seal, builder.address_of_return_address(), _name_of(module, function), depth
    for index, field in enumerate(fields):
        builder.store(field, builder.offset(record, 8 * index), is_volatile=True)
    builder.store(builder.add(depth, 1), address, is_volatile=True)
    for block in function.blocks():
        if block.terminator.opcode in (Opcode.RET, Opcode.RESUME):
            builder.before(last_chance(block.terminator))
            builder.store(zero, record, is_volatile=True)
            # A fiber may have entered the function in another thread.
            address, depth = count()
            builder.store(builder.intrinsic("llvm.usub.sat", depth, 1), address, is_volatile=True)


def _first_step(function: Function) -> Value:
    return next(i for i in function.blocks()[0].instructions() if i.opcode != Opcode.ALLOCA)


def _name_of(module: Module, function: Function) -> Value:
    return module.define_text("redzone.function", d_name(demangle(function.name)))


def _reaching_no_other_code(module: Module, roots: list[Function]) -> set[Function]:
    """Those of the functions that `roots` may call, themselves included, which cannot block."""
    names = module.names() if roots else {}
    callers: dict[Value, list[Function]] = {root: [] for root in roots}
    pending, open_ended = list(roots), []
    while pending:
        function = pending.pop()
        for callee in _callees_of(function):
            name = names.get(callee, "")
            if name.startswith("llvm.") and not name.startswith(_INTRINSICS_THAT_CALL):
                continue
            if not name or not is_final(Function(callee)):
                open_ended.append(function)
                break
            if callee not in callers:
                pending.append(Function(callee))
            callers.setdefault(callee, []).append(function)
    while open_ended:
        open_ended += callers.pop(open_ended.pop(), [])
    return {*map(Function, callers)}


def _callees_of(function: Function) -> list[Value]:
    return [
        instruction.callee
        for block in function.blocks()
        for instruction in block.instructions()
        if instruction.opcode in (Opcode.CALL, Opcode.INVOKE) and not instruction.callee.is_assembly
    ]

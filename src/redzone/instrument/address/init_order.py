"""Tell the runtime which globals this file's initialisers construct, and when those run.

    _GLOBAL__sub_I_file:            _GLOBAL__sub_I_file:
        construct(&page)      ->        __redzone_begin_init(&record)
        return                          construct(&page)
                                        __redzone_end_init(&record)
                                        return

Until the first of them begins, the runtime keeps those globals poisoned. Any file may construct a
weak global or one in a comdat, and each thread its own thread-local, so those are left out.
"""

from collections.abc import Sequence

from redzone.abi.address import INIT_RECORD_HEADER
from redzone.instrument.globals import Globals
from redzone.instrument.runtime import Runtime
from redzone.llvm import Builder, Function, Global, Kind, Linkage, Module, Opcode, Value


def dynamic_globals(module: Module, globals_: Globals) -> list[Global]:
    """None, if the optimiser has run the initialisers itself."""
    if not any(map(_is_initializer, _constructors(module))):
        return []
    marked = globals_.marked("sanitize_address_dyninit")
    return [
        variable
        for variable in module.variables()
        if variable in marked
        and globals_.can_pad(variable)
        and variable.linkage != Linkage.WEAK
        and not variable.thread_local_mode
    ]


def announce_initializers(runtime: Runtime, extents: Sequence[tuple[Value, int]]) -> None:
    """`extents` has the start and the size of each dynamic global."""
    module, builder = runtime.module, Builder(runtime.module)
    constructors = _constructors(module)
    initializers = [*filter(_is_initializer, constructors)]
    if not initializers:
        return
    record = _record(module, extents, len(initializers))
    runtime.call_when_loaded("register_init", record)
    for function in constructors:
        runtime.call(builder.before(function.blocks()[0].first), "begin_init", record)
    for function in initializers:
        for block in function.blocks():
            if block.terminator.opcode == Opcode.RET:
                runtime.call(builder.before(block.terminator), "end_init", record)


def _record(module: Module, extents: Sequence[tuple[Value, int]], initializers: int) -> Global:
    """Its `struct rz_init_record`."""
    rows = [module.struct(start, module.constant(module.i64, size)) for start, size in extents]
    counts = (module.constant(module.i32, count) for count in (len(rows), initializers))
    for_runtime = module.zero(module.i64.array_of(INIT_RECORD_HEADER // 8))
    contents = module.struct(for_runtime, *counts, *rows)
    return module.define_variable("redzone.init", contents, is_constant=False)


def _constructors(module: Module) -> list[Function]:
    """The program's own that are defined here."""
    entries = (entry.operands()[1:2] for entry in module.entries_of("llvm.global_ctors"))
    listed = [Function(each) for entry in entries for each in entry if each.kind == Kind.FUNCTION]
    return [
        function
        for function in dict.fromkeys(listed)
        if not function.is_declaration
        and not function.has("naked")
        and not function.name.startswith("redzone.")
    ]


def _is_initializer(function: Function) -> bool:
    """clang gathers a file's initialisers into one such function for each priority."""
    return function.name.startswith("_GLOBAL__") and not function.has_comdat

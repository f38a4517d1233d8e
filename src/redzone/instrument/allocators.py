"""Hide the allocator from the optimiser, which would delete a bug along with its block.

p = malloc(24);
p[6] = 1;           ->    nothing, if LLVM knows what malloc and free are
free(p);
"""

from redzone import libc
from redzone.llvm import Module, Opcode
from redzone.llvm.values import RETURN_INDEX


def keep_heap_operations(module: Module) -> None:
    for function in module.functions():
        if not libc.row_for(function.name).has("ALLOCATOR"):
            continue
        function.add(module.attribute("nobuiltin"))
        function.add(module.attribute("nomerge"))  # merged calls have no line to report
        # Stores to a result that nothing else can point to are dead unless it is read.
        function.remove("noalias", RETURN_INDEX)
        for call in function.users():
            if call.opcode in (Opcode.CALL, Opcode.INVOKE) and call.callee == function:
                call.remove_from_call("builtin")
                call.remove_from_call("noalias", RETURN_INDEX)

"""Keep a running hash of the call stack, by which the runtime knows it again without a walk.

    void f() {                  void f() {
                                  outer = context
                        ->        context = (outer + return address) * FACTOR
      g();                        g();
                                  context = outer
    }                           }

A function that calls nothing needs none of it. runtime/process/contexts.h is the other end.
"""

from redzone.analysis.steps import Body
from redzone.instrument.functions import last_chance
from redzone.instrument.runtime import Runtime
from redzone.llvm import Builder, Opcode, Value

_FACTOR = 0x2545F491  # odd, so nothing is lost, and short enough for an immediate


def keep_context(runtime: Runtime, body: Body) -> None:
    """Call it before any of the function's calls is replaced."""
    module, builder = body.module, Builder(body.module)
    variable = runtime.thread_local("context", module.i64)

    def address() -> Value:
        return builder.intrinsic("llvm.threadlocal.address", variable)

    def enter() -> None:
        caller = builder.load(module.i64, builder.address_of_return_address(), is_volatile=True)
        builder.store(builder.multiply(builder.add(outer, caller), _FACTOR), address())

    builder.before(body.function.blocks()[0].first)
    outer = builder.load(module.i64, address())
    enter()
    for exit_ in body.exits:
        builder.before(last_chance(exit_)).store(outer, address())
    for instruction in _reentries(body):
        builder.before(instruction.next)
        enter()


def _reentries(body: Body) -> list[Value]:
    """Where an exception or a jump comes in, from frames that have not restored the context."""
    found = []
    for call in (each.instruction for each in body.calls):
        if call.opcode == Opcode.INVOKE:
            pad = call.block.successors()[1].first
            while pad.opcode == Opcode.PHI:
                pad = pad.next
            found.append(pad)
        elif call.opcode == Opcode.CALL and call.call_has("returns_twice"):
            found.append(call)
    return [*dict.fromkeys(found)]

"""Tell the optimiser that UBSan's handlers leave the program's memory alone.

    x = p->a                        x = p->a
    if (bad) report()       ->      if (bad) report()
    y = p->a                        y = x

They are never said to return. The optimiser would then reason back from the undefined operation
that follows one, and delete the check.
"""

from redzone.llvm import Kind, Module, Opcode, Value
from redzone.prune.checks import calls_of

_PREFIX = "__ubsan_handle_"
_READ_OBJECTS = ("dynamic_type_cache_miss", "cfi")
_TAKE_ADDRESSES = ("type_mismatch", "pointer_overflow", "alignment_assumption")
_ARGUMENTS_AND_OWN_MEMORY = 0b1111  # memory(argmem: readwrite, inaccessiblemem: readwrite)


def describe_handlers(module: Module) -> None:
    attributes = [
        module.attribute("memory", _ARGUMENTS_AND_OWN_MEMORY),
        *map(module.attribute, ("cold", "nofree", "nosync")),
    ]
    for handler, name in module.names().items():
        what = name.removeprefix(_PREFIX)
        if what == name or what.startswith(_READ_OBJECTS):
            continue
        for call in calls_of(handler):
            if what.startswith(_TAKE_ADDRESSES) or not _may_read_operands(call):
                for attribute in attributes:
                    call.add_to_call(attribute)


def _may_read_operands(call: Value) -> bool:
    """An operand wider than a word is passed by its address, as an integer."""
    arguments = call.arguments()
    is_merged = bool(arguments) and arguments[0].kind != Kind.GLOBAL_VARIABLE
    return is_merged or any(argument.opcode == Opcode.PTR_TO_INT for argument in arguments)

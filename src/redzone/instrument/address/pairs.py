"""Check that two pointers that are ordered or subtracted point into one object.

    n = end - begin       ->    __redzone_check_pair(end, begin)
                                n = end - begin

It is for -fsanitize=pointer-compare and pointer-subtract, and runs before the optimiser, which
makes such comparisons of its own. Arithmetic on pointers that were cast to integers is legal, as in
`std::less`, so a subtraction is known by the name that clang gives it.
"""

from redzone.instrument.functions import checked_functions
from redzone.instrument.options import AddressOptions
from redzone.instrument.runtime import Runtime
from redzone.llvm import Builder, Module, Opcode, Predicate, Value


def check_pointer_pairs(module: Module, mark: str, options: AddressOptions) -> None:
    runtime, builder = Runtime(module), Builder(module)
    for function in checked_functions(module, mark):
        for instruction in [each for block in function.blocks() for each in block.instructions()]:
            is_subtraction = instruction.opcode == Opcode.SUB
            if options.checks_subtractions if is_subtraction else options.checks_comparisons:
                pair = _pointers_of(instruction)
                if pair and all(each.type == module.pointer for each in pair):
                    how = module.constant(module.i32, is_subtraction)
                    runtime.call(builder.before(instruction), "check_pair", *pair, how)


def _pointers_of(instruction: Value) -> list[Value]:
    if instruction.opcode == Opcode.ICMP:
        is_order = instruction.predicate not in (Predicate.EQ, Predicate.NE)
        return instruction.operands() * is_order
    if instruction.opcode != Opcode.SUB or not instruction.name.startswith("sub.ptr.sub"):
        return []
    casts = (Opcode.PTR_TO_INT, Opcode.PTR_TO_ADDR)
    pointers = [each.operand(0) for each in instruction.operands() if each.operator in casts]
    return pointers * (len(pointers) == 2)

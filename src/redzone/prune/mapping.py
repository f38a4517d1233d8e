"""Let the fields of an object share the computation of its MSan shadow.

    shadow(p + 8), shadow(p + 16)       ->      s = shadow(p); s + 8, s + 16

The mapping flips bits from the 44th up, so it commutes with an offset that carries into none of
them. MSan keeps the program's memory away from those edges.
"""

from redzone.analysis.addresses import Addresses
from redzone.llvm import Builder, Function, Opcode
from redzone.prune.shadow import is_msan_mapping, msan_shadow

_FARTHEST = 2**16


def share_mappings(builder: Builder, function: Function) -> None:
    addresses = Addresses(builder.module)
    instructions = (each for block in function.blocks() for each in block.instructions())
    for mapping in [*filter(is_msan_mapping, instructions)]:
        if (number := mapping.operand(0)).opcode != Opcode.PTR_TO_INT:
            continue
        start = pointer = number.operand(0)
        if pointer.type != builder.module.pointer:
            continue
        while start.opcode == Opcode.GEP and (
            addresses.of(start)[:2] == addresses.of(start.operand(0))[:2]
        ):
            start = start.operand(0)
        offset = addresses.of(pointer).offset - addresses.of(start).offset
        if 0 < abs(offset) < _FARTHEST:
            mapping.replace_with(builder.add(msan_shadow(builder.before(mapping), start), offset))
            mapping.erase()

"""Finds the locals that are only ever loaded and stored whole, as most are in unoptimised code.

    store q, p                      no access to `p` can go wrong, and since it is set only once,
    a = load p; a->x                `a` and `b` are the same pointer
    b = load p; b->y

They account for most of such a function's accesses, so a pass saves much by passing them over.
"""

from redzone.analysis.graph import Graph
from redzone.llvm import Opcode, Value


def uses_if_scalar(alloca: Value, names: dict[Value, str]) -> dict[Value, int] | None:
    """Each of its users with its opcode: a load, a store, or a call that marks its scope."""
    type_, uses = alloca.allocated_type, {}
    for user in alloca.users():
        opcode = uses[user] = user.opcode
        if opcode == Opcode.LOAD:
            is_whole = user.type == type_
        elif opcode == Opcode.STORE:
            is_whole = (stored := user.operand(0)) != alloca and stored.type == type_
        else:
            is_whole = opcode == Opcode.CALL and names.get(user.callee, "")[:13] == "llvm.lifetime"
        if not is_whole:
            return None
    return uses if alloca.operand(0).integer == 1 else None


class Scalars:
    """It must be shown a function's instructions in the order of their graph."""

    def __init__(self, graph: Graph, names: dict[Value, str]) -> None:
        self.allocas: list[Value] = []
        self.instructions: set[Value] = set()  # all that use them
        self.first_loads: dict[Value, Value] = {}  # for a load of a local that is set once
        self._graph = graph
        self._names = names
        self._stores: dict[Value, Value] = {}  # by load, if it has only one to read from
        self._store_blocks: dict[Value, int] = {}
        self._first_load_from: dict[Value, Value] = {}

    def try_to_add(self, alloca: Value) -> bool:
        if (uses := uses_if_scalar(alloca, self._names)) is None:
            return False
        self.allocas.append(alloca)
        self.instructions.update(uses)
        stores = [user for user, opcode in uses.items() if opcode == Opcode.STORE]
        if len(stores) == 1:
            loads = (user for user, opcode in uses.items() if opcode == Opcode.LOAD)
            self._stores |= dict.fromkeys(loads, stores[0])
            self._store_blocks[stores[0]] = -1
        return True

    def visit(self, instruction: Value, block: int) -> None:
        """One of `instructions`."""
        if instruction in self._store_blocks:
            self._store_blocks[instruction] = block
        elif store := self._stores.get(instruction):
            above = self._store_blocks[store]
            if above in (0, block) or (above > 0 and self._graph.dominates(above, block)):
                self.first_loads[instruction] = self._first_load_from.setdefault(store, instruction)

    def stored_value(self, value: Value) -> Value:
        """What a load is sure to read, or else the value itself."""
        return self._stores[value].operand(0) if value in self.first_loads else value

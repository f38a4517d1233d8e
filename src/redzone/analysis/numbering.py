"""Tells which values are equal in unoptimised code, which loads each variable anew for each use.

    store p, local
    a = load local; x = &a->next        x and y are both &p->next
    b = load local; y = &b->next

A value's representative is only a name for it: it need not be available where the value is.
Optimised code has had this done to it, and there each value stands for itself.
"""

from redzone.analysis.addresses import Address, Addresses
from redzone.analysis.graph import Graph
from redzone.llvm import Function, Module, Opcode, Value

_PURE = {*range(Opcode.ADD, Opcode.XOR + 1), *range(Opcode.GEP, Opcode.ICMP + 1), Opcode.SELECT}
_DEEPEST = 16


class Numbering:
    def __init__(self, module: Module, function: Function, graph: Graph) -> None:
        self.is_optimised = not function.has("optnone")
        self._module = module
        self._graph = graph
        self._addresses = Addresses(module)
        self._known: dict[Value, Value] = {}
        self._by_shape: dict[object, Value] = {}
        self._stores: dict[Value, Value | None] = {}
        self._positions: dict[Value, int] = {}

    def of(self, value: Value, depth: int = _DEEPEST) -> Value:
        if self.is_optimised:
            return value
        if value not in self._known:
            self._known[value] = self._find(value, depth - 1) if depth else value
        return self._known[value]

    def address(self, value: Value) -> Address:
        """Of a pointer, or of an integer that was made from one."""
        address = Address(self.of(value), (), 0)
        while step := self._step(address.base):
            terms = tuple((self.of(index), scale) for index, scale in step.terms)
            address = Address(
                self.of(step.base), terms + address.terms, step.offset + address.offset
            )
        return address

    def _step(self, value: Value) -> Address | None:
        operator = value.operator
        if operator == Opcode.GEP:
            return self._addresses.of(value)
        if operator in (Opcode.PTR_TO_INT, Opcode.INT_TO_PTR):
            is_whole = self._module.i64 in (value.type, value.operand(0).type)
            return Address(value.operand(0), (), 0) if is_whole else None
        if operator == Opcode.ADD and (constant := value.operand(1).integer) is not None:
            return Address(value.operand(0), (), constant)
        return None

    def _find(self, value: Value, depth: int) -> Value:
        opcode = value.opcode
        if opcode == Opcode.LOAD and (store := self._store_read_by(value)):
            return self.of(store.operand(0), depth)
        if opcode not in _PURE:
            return value
        detail = (
            value.predicate
            if opcode == Opcode.ICMP
            else opcode == Opcode.GEP and value.indexed_type
        )
        shape = opcode, value.type, detail, *(self.of(part, depth) for part in value.operands())
        return self._by_shape.setdefault(shape, value)

    def _store_read_by(self, load: Value) -> Value | None:
        local = load.operand(0)
        if local.opcode != Opcode.ALLOCA or load.is_volatile:
            return None
        if local not in self._stores:
            self._stores[local] = only_store(local)
        store = self._stores[local]
        if store and store.operand(0).type == load.type and self._precedes(store, load):
            return store
        return None

    def _precedes(self, first: Value, second: Value) -> bool:
        number = self._graph.number
        if first.block != second.block:
            is_reached = first.block in number and second.block in number
            return is_reached and self._graph.dominates(number[first.block], number[second.block])
        if first not in self._positions:
            self._positions |= {each: n for n, each in enumerate(first.block.instructions())}
        return self._positions[first] < self._positions[second]


def only_store(local: Value) -> Value | None:
    """The one instruction that writes a local, if all its other uses read it."""
    writers = [
        user
        for user in local.users()
        if user.opcode != Opcode.LOAD
        and not (user.opcode == Opcode.CALL and user.callee.name.startswith("llvm.lifetime."))
    ]
    is_plain = (
        len(writers) == 1 and writers[0].opcode == Opcode.STORE and writers[0].operand(0) != local
    )
    return writers[0] if is_plain else None

"""Let a pointer keep its array member's bounds while variables and parameters hold it.

    p = user->name;             p = user->name;     p.array = "name"; p.offset = 0
    p += n;             ->      p += n;             p.offset += n
    *p = 0;                     *p = 0;             redzone.member(p, p.offset, 1, p.array)

Only the holders that lie on a way from a member to an access get such companions. A local's become
registers. A global's are good while it holds the same pointer. A parameter's come in a thread-local
word, which each direct call sets and the callee clears. A pointer loses its bounds in any other
memory, in a result, and in a call to another unit.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from redzone.abi.address import CARRIED_PARAMETERS, MEMBER_NUMBER_BITS
from redzone.analysis.steps import Body
from redzone.instrument.address.strict import members
from redzone.instrument.address.strict.members import Field, Members, Selection
from redzone.instrument.runtime import Runtime
from redzone.llvm import Builder, Function, Global, Kind, Linkage, Module, Opcode, Predicate, Value

# The offset of a pointer from no member. It can move either way, and stay inside array 0.
_UNBOUNDED = members.OPEN_ENDED // 2


class Bounds(NamedTuple):
    offset: Value
    number: Value


class _Move(NamedTuple):
    """The pointer goes into the holder, at the instruction `place`."""

    body: Body
    pointer: Value
    holder: Value
    place: Value


def pack(builder: Builder, bounds: Bounds) -> Value:
    shifted = builder.binary(Opcode.SHL, bounds.offset, MEMBER_NUMBER_BITS)
    return builder.binary(Opcode.OR, shifted, bounds.number)


class Carrier:
    def __init__(self, module: Module, bodies: list[Body], arrays: Members) -> None:
        self._module, self._members = module, arrays
        self._builder = Builder(module)
        self._none = Bounds(*(module.constant(module.i64, n) for n in (_UNBOUNDED, 0)))
        # After a long jump, a companion in a register would be older than its variable.
        bodies = [
            b for b in bodies if not any(c.instruction.call_has("returns_twice") for c in b.calls)
        ]
        self._holders: set[Value] = set()
        self._parameters: dict[Value, tuple[Body, int]] = {}
        for body in bodies:
            self._holders.update(filter(self._is_plain_variable, body.allocas))
            if _is_called_as_defined(module, body.function):
                parameters = enumerate(body.function.parameters()[:CARRIED_PARAMETERS])
                self._parameters |= {
                    parameter: (body, index)
                    for index, parameter in parameters
                    if parameter.type == module.pointer
                    and not any(body.function.has(each, index + 1) for each in ("byval", "sret"))
                }
        self._holders.update(
            self._parameters, (v for v in module.variables() if self._is_pointer(v))
        )
        self._moves: dict[Value, list[_Move]] = {}
        self._fields: dict[Value, set[Field]] = {}
        self._spread([move for body in bodies for move in self._moves_in(body)])
        self._companions: dict[Value, Value | Bounds] = {}
        self._bounds: dict[Value, Bounds] = {}
        self._unwritten: list[Value] = []

    def bounds_of(self, body: Body, pointer: Value, place: Value) -> Bounds | None:
        """Build those that the pointer has from a holder, for use before `place`."""
        root, _ = members.root_of(pointer)
        way = members.distance(body, root, pointer)
        if not way or not self._carried_fields(body, pointer):
            return None
        if root not in self._bounds:
            self._bounds[root] = self._read(body, root)
        offset, number = self._bounds[root]
        builder = self._builder.before(place)
        return Bounds(builder.add(offset, builder.total(way.terms, way.offset)), number)

    def finish(self) -> None:
        """Keep the companions that `bounds_of` has read, and those that they come from."""
        while self._unwritten:
            for move in self._moves[self._unwritten.pop()]:
                self._write(move)

    # Which holders can have bounds

    def _is_pointer(self, variable: Global) -> bool:
        return variable.value_type == self._module.pointer and not variable.thread_local_mode

    def _is_plain_variable(self, alloca: Value) -> bool:
        def is_plain(user: Value) -> bool:
            if user.opcode == Opcode.STORE:
                return user.operand(0) != alloca and user.operand(0).type == self._module.pointer
            is_call = user.opcode == Opcode.CALL
            return user.opcode == Opcode.LOAD or (is_call and "llvm.lifetime." in user.callee.name)

        return alloca.allocated_type == self._module.pointer and all(map(is_plain, alloca.users()))

    def _moves_in(self, body: Body) -> Iterator[_Move]:
        for access in body.accesses:
            store = access.instruction
            is_move = access.pointer in self._holders and store.opcode == Opcode.STORE
            if is_move and store.operand(0).type == self._module.pointer:
                yield _Move(body, store.operand(0), access.pointer, store)
        for call in body.calls:
            parameters = call.callee.parameters() if call.callee else []
            for argument, parameter in zip(call.instruction.arguments(), parameters, strict=False):
                if parameter in self._holders and argument.type == parameter.type:
                    yield _Move(body, argument, parameter, call.instruction)
        for block in body.graph.blocks:
            # clang makes one for `c ? a : b`.
            if (phi := block.first).opcode == Opcode.PHI and phi.type == self._module.pointer:
                ends = [(value, source.terminator) for value, source in phi.incoming()]
                if all(end.is_branch for _, end in ends) and phi.next.opcode != Opcode.PHI:
                    self._holders.add(phi)
                    yield from (_Move(body, value, phi, end) for value, end in ends)

    def _holder_of(self, root: Value) -> Value:
        is_load = root.opcode == Opcode.LOAD and not root.is_atomic
        holder = root.operand(0) if is_load else root
        is_variable = holder.opcode == Opcode.ALLOCA or holder.kind == Kind.GLOBAL_VARIABLE
        return holder if holder in self._holders and is_load == is_variable else Value(0)

    def _spread(self, moves: list[_Move]) -> None:
        onward: dict[Value, list[_Move]] = {}
        for move in moves:
            self._moves.setdefault(move.holder, []).append(move)
            onward.setdefault(self._holder_of(members.root_of(move.pointer)[0]), []).append(move)
        while moves:
            body, pointer, holder, _ = moves.pop()
            selection = self._selection(body, pointer)
            fields = [selection.field] if selection else self._carried_fields(body, pointer)
            # Each use of a struct's fields would pay for it, in every function that takes one.
            fields = [f for f in fields if holder.opcode or not members.innermost(f.type).is_struct]
            if not self._fields.setdefault(holder, set()).issuperset(fields):
                self._fields[holder].update(fields)
                moves += onward.get(holder, [])

    def _selection(self, body: Body, pointer: Value) -> Selection | None:
        """The innermost, unless one around it has an end and it has none."""
        found = self._members.selections(body, pointer)
        return min(found, key=lambda each: members.is_last(each.field), default=None)

    def _carried_fields(self, body: Body, pointer: Value) -> Iterable[Field]:
        root, steps = members.root_of(pointer)
        fields = self._fields.get(self._holder_of(root), ())
        return () if fields and any(members.leaves(body, s, fields) for s in steps) else fields

    # The companions

    def _companion(self, body: Body, holder: Value) -> Value | Bounds:
        """The places of a local's bounds, or else the word that holds both."""
        if holder not in self._companions:
            module, builder = self._module, self._builder
            self._unwritten.append(holder)
            if holder.opcode:
                builder.before(body.graph.blocks[0].first)
                places = Bounds(*(builder.allocate(module.i64, 8) for _ in self._none))
                for value, place in zip(self._none, places, strict=True):
                    builder.store(value, place)
                self._companions[holder] = places
            elif holder in self._parameters:
                words = module.i64.array_of(CARRIED_PARAMETERS)
                self._companions[holder] = Runtime(module).thread_local("carried_bounds", words)
            else:
                zeros = module.zero(module.i64.array_of(2))
                self._companions[holder] = module.define_variable(
                    "redzone.bounds", zeros, is_constant=False
                )
        return self._companions[holder]

    def _read(self, body: Body, root: Value) -> Bounds:
        module, holder = self._module, self._holder_of(root)
        companion = self._companion(body, holder)
        builder = self._builder.before(root.next if root.opcode else body.graph.blocks[0].first)
        if isinstance(companion, Bounds):
            return Bounds(*(builder.load(module.i64, place) for place in companion))
        place = self._word_of(holder, companion)
        word = self._unchecked(builder.load(module.i64, place))
        if holder in self._parameters:
            self._unchecked(builder.store(module.zero(module.i64), place))
        else:
            seen = self._unchecked(builder.load(module.i64, builder.offset(place, 8)))
            word = builder.select(builder.compare(Predicate.EQ, seen, self._hidden(root)), word, 0)
        offset = builder.add(builder.binary(Opcode.ASHR, word, MEMBER_NUMBER_BITS), _UNBOUNDED)
        return Bounds(offset, builder.binary(Opcode.AND, word, (1 << MEMBER_NUMBER_BITS) - 1))

    def _write(self, move: _Move) -> None:
        body, pointer, holder, place = move
        selection, module = self._selection(body, pointer), self._module
        if selection and (way := members.distance(body, selection.start, pointer)):
            number = module.constant(module.i64, self._members.number_of(selection))
            bounds = Bounds(self._builder.before(place).total(way.terms, way.offset), number)
        else:
            bounds = self.bounds_of(body, pointer, place) or self._none
        companion, builder = self._companion(body, holder), self._builder.before(place)
        if isinstance(companion, Bounds):
            for value, where in zip(bounds, companion, strict=True):
                builder.store(value, where)
            return
        # A word of 0 stands for no bounds.
        word = pack(builder, bounds._replace(offset=builder.subtract(bounds.offset, _UNBOUNDED)))
        where = self._word_of(holder, companion)
        self._unchecked(builder.store(word, where))
        if holder not in self._parameters:
            self._unchecked(builder.store(self._hidden(pointer), builder.offset(where, 8)))

    def _word_of(self, holder: Value, companion: Value) -> Value:
        if holder not in self._parameters:
            return companion
        words = self._builder.intrinsic("llvm.threadlocal.address", companion)
        return self._builder.offset(words, 8 * self._parameters[holder][1])

    def _hidden(self, pointer: Value) -> Value:
        """From the leak check."""
        return self._builder.binary(Opcode.XOR, self._builder.word(pointer), -1)

    def _unchecked(self, access: Value) -> Value:
        access.set_metadata(self._module.metadata_kind("nosanitize"), self._module.node())
        return access


def _is_called_as_defined(module: Module, function: Function) -> bool:
    """Another definition would not clear its words, nor need one that claims to write nothing."""
    is_shared = module.has_flag("PIC Level") and not module.has_flag("PIE Level")
    is_ours = function.linkage == Linkage.INTERNAL or (
        function.linkage == Linkage.EXTERNAL and not is_shared
    )
    return is_ours and not function.has("memory")

"""Give a scope to each C++ object that is passed by value, since clang gives it none.

    construct(&argument)            lifetime.start(&argument)
    view = extension(&argument)     construct(&argument)
    destroy(&argument)        ->    view = extension(&argument)
    read(view)                      destroy(&argument)
                                    lifetime.end(&argument)
                                    read(view)

This runs before the optimiser, which would inline the destructor. A marker lets the optimiser
discard the object's contents, so none is added unless starts and ends alternate on every path.
"""

import re
from collections.abc import Iterator
from functools import cache

from redzone.analysis.graph import Graph
from redzone.instrument.source import ir_name_of_local
from redzone.llvm import Builder, Function, Kind, Module, Opcode, Value

_DESTRUCTOR = re.compile(r"_Z.*D[12](B\d+\w+)?Ev")


def scope_arguments(module: Module, mark: str) -> None:
    destructions: dict[Value, list[Value]] = {}
    for function in module.functions():
        if _DESTRUCTOR.fullmatch(function.name) and function.has_unnamed_address:
            for call in _calls_of(function):
                if (local := call.operand(0)).opcode == Opcode.ALLOCA:
                    destructions.setdefault(local, []).append(call)

    flow_of = cache(_Flow)
    for local, ends in destructions.items():
        function = Function(local.block.function)
        if not ir_name_of_local(module, local).startswith("agg.tmp") or not function.has(mark):
            continue
        uses = {*_uses_of(local)} - {*ends}
        if function.has("presplitcoroutine") or any(map(_is_marker, uses)):
            continue
        flow = flow_of(function)
        start = flow.before_all(uses)
        if start and flow.alternate(start, {*ends}, uses):
            _add_marker(module, "start", local, before=start)
            for end in ends:
                _add_marker(module, "end", local, before=end.next, at=end)


def _calls_of(callee: Value) -> Iterator[Value]:
    for user in callee.users():
        if user.kind == Kind.ALIAS:
            yield from _calls_of(user)
        elif user.opcode == Opcode.CALL and user.callee == callee and user.arguments():
            yield user


def _uses_of(pointer: Value) -> Iterator[Value]:
    """A phi uses its value at the end of the block that it comes from."""
    for user in pointer.users():
        if user.opcode == Opcode.PHI:
            yield from (block.terminator for value, block in user.incoming() if value == pointer)
        else:
            yield user
        if user.opcode == Opcode.GEP:
            yield from _uses_of(user)


def _is_marker(use: Value) -> bool:
    return use.opcode == Opcode.CALL and use.callee.name.startswith("llvm.lifetime.")


class _Flow:
    """The order in which a function's instructions can run."""

    def __init__(self, function: Function) -> None:
        self._graph = graph = Graph(function)
        self._places = {
            instruction: (number, index)
            for number, block in enumerate(graph.blocks)
            for index, instruction in enumerate(block.instructions())
        }

    def before_all(self, uses: set[Value]) -> Value | None:
        """The last instruction that dominates each of them."""
        graph, places = self._graph, self._places
        first = min(filter(places.__contains__, uses), key=places.__getitem__, default=None)
        if not first:
            return None
        blocks, common = {places[use][0] for use in uses if use in places}, places[first][0]
        while not all(graph.dominates(common, block) for block in blocks):
            common = graph.immediate_dominators[common]
        return first if common == places[first][0] else graph.blocks[common].terminator

    def alternate(self, start: Value, ends: set[Value], uses: set[Value]) -> bool:
        """Whether no path starts the object while it lives, or uses it once it has ended."""
        after_start = self._first_reached({start}, {start, *ends})
        after_end = self._first_reached(ends, {start, *ends, *uses})
        return start not in after_start and after_end <= {start}

    def _first_reached(self, origins: set[Value], stops: set[Value]) -> set[Value]:
        """The first of `stops` on each path that leads on from one of `origins`."""
        by_block: dict[int, list[tuple[int, Value]]] = {}
        for stop in filter(self._places.__contains__, stops):
            block, index = self._places[stop]
            by_block.setdefault(block, []).append((index, stop))
        pending = [self._places[origin] for origin in origins if origin in self._places]
        reached, seen = set(), set[int]()
        while pending:
            block, after = pending.pop()
            if later := [stop for stop in by_block.get(block, ()) if stop[0] > after]:
                reached.add(min(later)[1])
                continue
            fresh = {*self._graph.successors[block]} - seen
            seen |= fresh
            pending += [(successor, -1) for successor in fresh]
        return reached


def _add_marker(
    module: Module, which: str, local: Value, *, before: Value, at: Value | None = None
) -> None:
    marker = module.intrinsic(f"llvm.lifetime.{which}", module.pointer)
    size = module.constant(module.i64, module.size_of(local.allocated_type))
    arguments = (size, local)[-len(marker.parameters()) :]  # LLVM 22 dropped the size
    Builder(module).before(before, (at or before).location).call(marker, *arguments)

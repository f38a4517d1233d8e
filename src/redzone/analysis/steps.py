"""Reduces a function to the steps that matter to a memory checker, block by block."""

from redzone.analysis.addresses import Address, Addresses
from redzone.analysis.graph import Graph
from redzone.analysis.scalars import Scalars
from redzone.llvm import Function, Module, Opcode, Value


class Access:
    """A read or a write of a constant number of bytes."""

    __slots__ = ("address", "block", "instruction", "is_write", "pointer", "size")

    def __init__(
        self,
        instruction: Value,
        block: int,
        pointer: Value,
        address: Address,
        size: int,
        is_write: bool,
    ) -> None:
        self.instruction = instruction
        self.block = block
        self.pointer = pointer
        self.address = address
        self.size = size
        self.is_write = is_write


class Call:
    """Control goes elsewhere, and may not come back. The callee is null if it is not known."""

    __slots__ = ("callee", "instruction")

    def __init__(self, instruction: Value, callee: Function) -> None:
        self.instruction = instruction
        self.callee = callee


class Synchronisation:
    """Here this thread may learn what another has done, or tell it."""

    __slots__ = ()


class Lifetime:
    __slots__ = ("begins", "instruction", "local")

    def __init__(self, instruction: Value, local: Value, *, begins: bool) -> None:
        self.instruction = instruction
        self.local = local
        self.begins = begins


Step = Access | Call | Synchronisation | Lifetime

# Calls that stand for an access, given its address and its size. See instrument/address/strict.
MARKED_READ, MARKED_WRITE = "redzone.read", "redzone.write"

_COPIES = ("llvm.memcpy", "llvm.memmove")
_MASKED = ("llvm.masked.", "llvm.x86.avx.mask", "llvm.x86.avx2.mask")
_NEVER_RETURN = ("llvm.trap", "llvm.ubsantrap", "llvm.debugtrap", "llvm.eh.sjlj.")
_INTERESTING = {
    Opcode.LOAD, Opcode.STORE, Opcode.CMPXCHG, Opcode.ATOMIC_RMW, Opcode.FENCE, Opcode.ALLOCA,
    Opcode.CALL, Opcode.INVOKE, Opcode.CALLBR, Opcode.RET, Opcode.RESUME,
}  # fmt: skip


class Body:
    """One function's steps, and the instructions that a pass may have to treat on their own."""

    def __init__(
        self,
        module: Module,
        function: Function,
        names: dict[Value, str],
        *,
        sees_all: bool = False,
        skips_scalars: bool = False,
    ) -> None:
        """`names` has every function of the module. `sees_all` adds sanitizers' own accesses.

        `skips_scalars` leaves out the locals in `scalars`, and all that uses them.
        """
        self.module = module
        self.function = function
        self.graph = Graph(function)
        self.scalars = scalars = Scalars(self.graph, names)
        self.addresses = Addresses(module, scalars.first_loads)
        self.steps: list[list[Step]] = []
        self.accesses: list[Access] = []
        self.calls: list[Call] = []
        self.lifetimes: list[Lifetime] = []
        self.allocas: list[Value] = []
        self.exits: list[Value] = []
        self.stack_restores: list[Value] = []
        self.masked: list[Value] = []
        self.atomics: list[Value] = []  # and fences
        self.fixed_copies: list[Value] = []  # calls of llvm.memcpy with a constant size
        self.library_copies: list[Value] = []  # memory intrinsics with a variable one
        self.markers: set[Value] = set()  # those that count among the accesses
        self.other_markers: list[Value] = []
        self._names = names
        self._unchecked = None if sees_all else module.metadata_kind("nosanitize")
        for number, block in enumerate(self.graph.blocks):
            self.steps.append([])
            for instruction in block.instructions():
                if instruction in scalars.instructions:
                    scalars.visit(instruction, number)
                elif (opcode := instruction.opcode) in _INTERESTING:
                    may_skip = skips_scalars and opcode == Opcode.ALLOCA and not number
                    if not (may_skip and scalars.try_to_add(instruction)):
                        self._add(instruction, opcode)

    def name_of(self, callee: Value) -> str:
        """Empty unless it is a function."""
        return self._names.get(callee, "")

    def _add(self, instruction: Value, opcode: int) -> None:
        if opcode == Opcode.LOAD:
            self._add_typed(instruction, instruction.operand(0), instruction, is_write=False)
            # Old code waits for other threads by spinning on a volatile flag.
            if instruction.is_atomic:
                self._add_atomic(instruction)
            elif instruction.is_volatile:
                self.steps[-1].append(Synchronisation())
        elif opcode == Opcode.STORE:
            self._add_typed(
                instruction, instruction.operand(1), instruction.operand(0), is_write=True
            )
            if instruction.is_atomic:
                self._add_atomic(instruction)
        elif opcode in (Opcode.CALL, Opcode.INVOKE, Opcode.CALLBR):
            self._add_call(instruction)
        elif opcode == Opcode.ALLOCA:
            self.allocas.append(instruction)
        elif opcode in (Opcode.RET, Opcode.RESUME):
            self.exits.append(instruction)
        else:
            if opcode != Opcode.FENCE:
                self._add_typed(
                    instruction, instruction.operand(0), instruction.operand(1), is_write=True
                )
            self._add_atomic(instruction)

    def _add_atomic(self, instruction: Value) -> None:
        self.atomics.append(instruction)
        self.steps[-1].append(Synchronisation())

    def _add_typed(
        self, instruction: Value, pointer: Value, value: Value, *, is_write: bool
    ) -> None:
        self._add_access(instruction, pointer, self.module.stored_size_of(value.type), is_write)

    def _add_access(self, instruction: Value, pointer: Value, size: int, is_write: bool) -> None:
        # Other address spaces are relative to a segment register, which we cannot see.
        if not size or pointer.type != self.module.pointer:
            return
        if self._unchecked is not None and instruction.metadata(self._unchecked):
            return
        address = self.addresses.of(pointer)
        access = Access(instruction, len(self.steps) - 1, pointer, address, size % 2**64, is_write)
        self.steps[-1].append(access)
        self.accesses.append(access)

    def _add_call(self, instruction: Value) -> None:
        callee = instruction.callee
        name = self.name_of(callee)
        if name.startswith("llvm.") and not name.startswith(_NEVER_RETURN):
            self._add_intrinsic(instruction, name)
            return
        arguments = instruction.arguments()
        if name.startswith("redzone."):
            if name in (MARKED_READ, MARKED_WRITE) and (size := arguments[1].integer):
                self._add_access(instruction, arguments[0], size, name == MARKED_WRITE)
                self.markers.add(instruction)
            elif instruction.type == self.module.void:
                self.other_markers.append(instruction)
            return
        # The code generator expands these inline, where no interceptor sees them.
        if name in ("memcmp", "bcmp") and len(arguments) == 3 and (size := arguments[2].integer):
            self._add_access(instruction, arguments[0], size, False)
            self._add_access(instruction, arguments[1], size, False)
            return
        for index, argument in enumerate(arguments):
            if copied := instruction.copied_type(index):
                self._add_access(instruction, argument, self.module.size_of(copied), False)
        call = Call(instruction, Function(callee if name else 0))
        self.steps[-1].append(call)
        if name or not callee.is_assembly:
            self.calls.append(call)

    def _add_intrinsic(self, instruction: Value, name: str) -> None:
        if name.startswith("llvm.lifetime."):
            lifetime = Lifetime(instruction, instruction.arguments()[-1], begins=".start" in name)
            self.steps[-1].append(lifetime)
            self.lifetimes.append(lifetime)
        elif name.startswith((*_COPIES, "llvm.memset")):
            # One of variable size becomes a call to libc, and is checked there.
            if size := instruction.operand(2).integer:
                if name.startswith(_COPIES):
                    self._add_access(instruction, instruction.operand(1), size, False)
                self._add_access(instruction, instruction.operand(0), size, True)
                if name.startswith("llvm.memcpy"):
                    self.fixed_copies.append(instruction)
            else:
                self.library_copies.append(instruction)
        elif name.startswith(_MASKED):
            self.masked.append(instruction)
        elif name.startswith("llvm.stackrestore"):
            self.stack_restores.append(instruction)

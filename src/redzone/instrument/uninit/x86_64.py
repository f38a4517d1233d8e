"""The ways into the runtime, as inline assembly. checkers/uninit/entry_x86_64.c is the other end.

Each is a test and a branch that is not taken. Its stub leaves the operands below the stack pointer,
so the code generator sees neither a call nor a new block.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from redzone.abi.shared import OWN_CODE_MARK, OWN_CODE_MARK_SIZE, SIGNATURE_ROOM
from redzone.abi.uninit import UNINIT_FLIPPED_BIT, UNINIT_OPERANDS_BELOW, Errand
from redzone.instrument.stubs import open_stubs, out_of_line
from redzone.llvm import Builder, Function, Kind, Opcode, Type, Value

_STUB = ".Lrz_errand${:uid}"
_ADDRESSEE = "__redzone_uninit_addressee"
_FIND_ADDRESSEE = f"movq {_ADDRESSEE}@GOTTPOFF(%rip), "
_LONG_NOP = ".byte 0x0f, 0x1f, 0x44, 0, 0"
# The first bytes of either mark stand before each checked function, unless it starts a page.
_MARK_DISTANCE = OWN_CODE_MARK_SIZE + SIGNATURE_ROOM
_IS_UNMARKED = f"cmpl $${OWN_CODE_MARK % 2**32}, -{_MARK_DISTANCE}($0)\njne"
_STARTS_PAGE = f"testl $$0xff0, ${{0:k}}\njz {_STUB}\n"
_SUFFIXES = {1: "b", 2: "w", 4: "l", 8: "q"}
_SYMBOLS = (Kind.FUNCTION, Kind.GLOBAL_VARIABLE)


class At(NamedTuple):
    """An operand that is a pointer, which only the stub computes."""

    pointer: Value


class Symbol(NamedTuple):
    """The same for a function or a variable, if that is what it is."""

    pointer: Value


Operand = Value | At | Symbol | int | str  # a text is an instruction that lacks its destination


class Assembly:
    def __init__(self, builder: Builder, *, is_optimised: bool) -> None:
        self._builder = builder
        self._module = module = builder.module
        self._is_optimised = is_optimised
        self._prepared: set[Value | str] = set()
        self._byte_in_memory = module.type_attribute("elementtype", module.i8)
        self._assembly = cache(module.assembly)
        module.append_assembly(".weak __redzone_uninit")

    def flip(self, address: Value) -> Value:
        """An `xor` would hold a register for its constant, but is quicker to compile."""
        if not self._is_optimised:
            return self._builder.binary(Opcode.XOR, address, 1 << UNINIT_FLIPPED_BIT)
        type_ = address.type.returned_from(address.type)
        code = f"btcq $${UNINIT_FLIPPED_BIT}, $0"
        flip = self._assembly(type_, code, "=r,0,~{flags}", is_pure=True)
        return self._builder.call_as(type_, flip, address)

    def in_register(self, integer: Value) -> Value:
        """With a width that a register has."""
        bits = max(8, 1 << (integer.type.bits - 1).bit_length())
        return self._builder.resize(integer, self._module.integer_type(bits))

    def when(
        self, test: Value, errand: int, details: Sequence[int], operands: Sequence[Operand]
    ) -> None:
        """Run the errand if `test` is not 0."""
        self._emit("test $0, $0\njnz", ["r"], [test], None, (errand, *details), operands)

    def when_in_memory(
        self, shadow: Value, errand: int, details: Sequence[int], via: Operand
    ) -> None:
        """The same for as many bytes of shadow as the first detail says."""
        test = f"cmp{_SUFFIXES[details[0]]} $$0, $0\njnz"
        self._emit(test, ["*m"], [shadow], None, (errand, *details), ["leaq $0", via])

    def when_negative(self, pointer: Value, purpose: int, via: Operand) -> None:
        how = Errand.USE_POINTER, purpose
        self._emit("test $0, $0\njs", ["r"], [pointer], None, how, ["movq $0", via])

    def mask_of_pointer(self, pointer: Value) -> Value:
        zero, how = self._module.zero(self._module.i64), (Errand.POINTER,)
        constraints, arguments = ["=r", "0", "r"], [zero, pointer]
        return self._emit("test $2, $2\njs", constraints, arguments, zero.type, how, ["movq $2"])

    def refine(
        self, test: Value, errand: int, details: Sequence[int], operands: Sequence[Operand]
    ) -> Value:
        """0 if `test` is, and otherwise what the errand gives."""
        how = errand, *details
        return self._emit("test $0, $0\njnz", ["=r", "0"], [test], test.type, how, operands)

    def receive(self, zeros: Value, room: Value, function: Function, count: int) -> Value:
        """The masks of the function's arguments: in `room` if any is waiting, else `zeros`."""
        test = f"{self._find_addressee()}%r11\ncmpq $$0, %fs:(%r11)\njne"
        how, operands = (Errand.RECEIVE, count), (At(room), Symbol(function))
        return self._emit(test, ["=r", "0"], [zeros], zeros.type, how, operands)

    def result(self, field: int, *, is_last: bool) -> Value:
        """The mask of what the last call has returned. Its return address is still in place."""
        test = f"{self._find_addressee()}$0\nmovq %fs:($0), $0\ntestq $0, $0\njnz"
        how = Errand.RESULT, field, is_last
        return self._emit(test, ["=r"], [], self._module.i64, how, ["movq -8(%rsp)"])

    def expose(self, callee: Value | None, extents: list[int], pointers: list[Value]) -> None:
        """Unless the callee turns out to be checked."""
        how = Errand.EXPOSE, *extents
        if callee:
            test = _STARTS_PAGE * (callee.kind != Kind.FUNCTION) + _IS_UNMARKED
            self._emit(test, ["r"], [callee], None, how, ["movq $0", *pointers])
        else:
            self._emit("jmp", [], [], None, how, [0, *pointers])

    def _find_addressee(self) -> str:
        if _ADDRESSEE not in self._prepared:
            self._prepared.add(_ADDRESSEE)
            self._module.append_assembly(f".weak {_ADDRESSEE}\n.type {_ADDRESSEE}, %tls_object")
        return _FIND_ADDRESSEE

    def _emit(
        self,
        test: str,
        constraints: list[str],
        arguments: list[Value],
        result: Type | None,
        how: tuple[int, ...],
        operands: Sequence[Operand],
    ) -> Value:
        module, lines = self._module, [f"{_STUB}:"]
        for slot, operand in enumerate(operands):
            code, constraint, argument = _hand_over(operand, len(constraints))
            lines.append(f"{code}, {8 * slot - UNINIT_OPERANDS_BELOW}(%rsp)")
            if argument:
                constraints.append(constraint)
                arguments.append(argument)
        lines += (
            "call *__redzone_uninit@GOTPCREL(%rip)",
            f".byte 0xa9\n.long {int.from_bytes(bytes(how), 'little')}",
            f"movq -{UNINIT_OPERANDS_BELOW}(%rsp), ${{0:q}}" if result else _LONG_NOP,
        )
        code = f"{test} {_STUB}" + out_of_line("\n".join(lines))
        constraints += ["~{flags}", *["~{r11}"] * ("%r11" in code)]
        type_ = (result or module.void).returned_from(*(each.type for each in arguments))
        call = self._builder.call_as(
            type_, self._assembly(type_, code, ",".join(constraints)), *arguments
        )
        for position, constraint in enumerate(constraints, 0 if result else 1):
            if constraint == "*m":
                call.add_to_call(self._byte_in_memory, position)
        if (function := call.block.function) not in self._prepared:
            self._prepared.add(function)
            open_stubs(module, Function(function))
        return call


def _hand_over(operand: Operand, number: int) -> tuple[str, str, Value | None]:
    """A move of the operand that lacks only its destination, its constraint, and its argument."""
    if isinstance(operand, At):
        return f"leaq ${number}, %r11\nmovq %r11", "*m", operand.pointer
    if isinstance(operand, Symbol):
        if operand.pointer.kind in _SYMBOLS:
            return f"movq ${{{number}:p}}@GOTPCREL(%rip), %r11\nmovq %r11", "^Ws", operand.pointer
        operand = operand.pointer
    if isinstance(operand, Value):
        return f"movq ${{{number}:q}}", "re", operand
    if isinstance(operand, str):
        return f"{operand}, %r11\nmovq %r11", "", None
    return f"movq $${operand}", "", None

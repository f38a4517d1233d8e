"""Adds instructions. Where a method takes a number, a plain `int` stands for a constant."""

from collections.abc import Iterable
from functools import partial

from redzone.llvm.debug import Location
from redzone.llvm.enums import Opcode
from redzone.llvm.library import array, filled, narrow, wide
from redzone.llvm.module import Module
from redzone.llvm.symbols import Function
from redzone.llvm.types import Type
from redzone.llvm.values import FUNCTION_INDEX, Block, Value


class Builder:
    def __init__(self, module: Module) -> None:
        self.module = module
        self._handle = wide.CreateBuilderInContext(module.context)

    def before(self, instruction: Value, location: Location | None = None) -> "Builder":
        """New instructions take the source position of `instruction`, unless given another."""
        wide.PositionBuilderBefore(self._handle, instruction)
        wide.SetCurrentDebugLocation2(
            self._handle, instruction.location if location is None else location
        )
        return self

    def at_end(self, block: Block) -> "Builder":
        wide.PositionBuilderAtEnd(self._handle, block)
        wide.SetCurrentDebugLocation2(self._handle, None)
        return self

    def move_here(self, instruction: Value) -> None:
        name = instruction.name
        wide.InstructionRemoveFromParent(instruction)
        wide.InsertIntoBuilder(self._handle, instruction)
        if name:
            instruction.rename(name)

    def clone(self, instruction: Value) -> Value:
        wide.InsertIntoBuilder(self._handle, copy := Value(wide.InstructionClone(instruction)))
        return copy

    def _value(self, number: int, type_: Type) -> Value:
        return number if isinstance(number, Value) else self.module.constant(type_, number)

    # Arithmetic

    def binary(self, opcode: int, left: Value, right: int) -> Value:
        return Value(
            wide.BuildBinOp(self._handle, opcode, left, self._value(right, left.type), b"")
        )

    def add(self, left: Value, right: int) -> Value:
        return self.binary(Opcode.ADD, left, right) if right else left

    def subtract(self, left: Value, right: int) -> Value:
        return self.binary(Opcode.SUB, left, right) if right else left

    def multiply(self, left: Value, right: int) -> Value:
        return left if right == 1 else self.binary(Opcode.MUL, left, right)

    def compare(self, predicate: int, left: Value, right: int) -> Value:
        return Value(
            wide.BuildICmp(self._handle, predicate, left, self._value(right, left.type), b"")
        )

    def select(self, condition: Value, if_true: Value, if_false: int) -> Value:
        otherwise = self._value(if_false, if_true.type)
        return Value(wide.BuildSelect(self._handle, condition, if_true, otherwise, b""))

    def freeze(self, value: Value) -> Value:
        return Value(wide.BuildFreeze(self._handle, value, b""))

    def negate(self, condition: Value) -> Value:
        return self.binary(Opcode.XOR, condition, 1)

    def cast(self, opcode: int, value: Value, type_: Type) -> Value:
        return Value(wide.BuildCast(self._handle, opcode, value, type_, b""))

    def pointer(self, address: Value) -> Value:
        return self.cast(Opcode.INT_TO_PTR, address, self.module.pointer)

    def word(self, value: Value, *, is_signed: bool = False) -> Value:
        """An integer or a pointer, as an i64."""
        if value.type == self.module.pointer:
            return self.cast(Opcode.PTR_TO_INT, value, self.module.i64)
        return Value(wide.BuildIntCast2(self._handle, value, self.module.i64, is_signed, b""))

    def total(self, terms: Iterable[tuple[Value, int]], constant: int) -> Value:
        """The sum of signed values, each times its scale, and a constant."""
        total = None
        for value, scale in terms:
            term = self.multiply(self.word(value, is_signed=True), scale)
            total = self.add(total, term) if total else term
        return self.add(total, constant) if total else self._value(constant, self.module.i64)

    def resize(self, value: Value, type_: Type) -> Value:
        """Truncate an integer, or extend it with zeros."""
        return Value(wide.BuildIntCast2(self._handle, value, type_, False, b""))

    def lane(self, vector: Value, index: int) -> Value:
        position = self._value(index, self.module.i32)
        return Value(wide.BuildExtractElement(self._handle, vector, position, b""))

    def with_lane(self, vector: Value, element: Value, index: int) -> Value:
        position = self._value(index, self.module.i32)
        return Value(wide.BuildInsertElement(self._handle, vector, element, position, b""))

    def shuffle(self, first: Value, second: Value, lanes: Iterable[int]) -> Value:
        module = self.module
        chosen = module.vector([module.constant(module.i32, lane) for lane in lanes])
        return Value(wide.BuildShuffleVector(self._handle, first, second, chosen, b""))

    def field(self, struct: Value, index: int) -> Value:
        return Value(wide.BuildExtractValue(self._handle, struct, index, b""))

    # Memory

    def offset(self, pointer: Value, by: int) -> Value:
        """`by` bytes further on, with no promise of staying inside an object."""
        if not by:
            return pointer
        index = array([self._value(by, self.module.i64)])
        return Value(wide.BuildGEP2(self._handle, self.module.i8, pointer, index, 1, b""))

    def allocate(self, type_: Type, alignment: int, count: Value | None = None) -> Value:
        room = Value(wide.BuildArrayAlloca(self._handle, type_, count, b""))
        room.set_alignment(alignment)
        return room

    def load(self, type_: Type, pointer: Value, *, is_volatile: bool = False) -> Value:
        load = Value(wide.BuildLoad2(self._handle, type_, pointer, b""))
        wide.SetVolatile(load, is_volatile)
        return load

    def load_unaligned(self, type_: Type, pointer: Value) -> Value:
        load = self.load(type_, pointer)
        load.set_alignment(1)
        return load

    def store(self, value: Value, pointer: Value, *, is_volatile: bool = False) -> Value:
        store = Value(wide.BuildStore(self._handle, value, pointer))
        store.set_alignment(1)
        wide.SetVolatile(store, is_volatile)
        return store

    def copy(self, to: Value, source: Value, size: int) -> Value:
        length = self._value(size, self.module.i64)
        return Value(wide.BuildMemCpy(self._handle, to, 1, source, 1, length))

    def fill(self, to: Value, byte: int, size: int) -> Value:
        pattern, length = self._value(byte, self.module.i8), self._value(size, self.module.i64)
        return Value(wide.BuildMemSet(self._handle, to, pattern, length, 1))

    # Calls and control flow

    def call(self, function: Function, *arguments: Value) -> Value:
        return self.call_as(function.value_type, function, *arguments)

    def call_as(self, type_: Type, callee: Value, *arguments: Value) -> Value:
        return Value(
            wide.BuildCall2(self._handle, type_, callee, array(arguments), len(arguments), b"")
        )

    def invoke_in_place_of(self, call: Value, then: Block, pad: Block) -> None:
        arguments, type_ = call.arguments(), wide.GetCalledFunctionType(call)
        wide.SetCurrentDebugLocation2(self._handle, call.location)
        listed = array(arguments), len(arguments)
        invoke = Value(wide.BuildInvoke2(self._handle, type_, call.callee, *listed, then, pad, b""))
        wide.SetInstructionCallConv(invoke, narrow.GetInstructionCallConv(call))
        for index in (FUNCTION_INDEX, *range(len(arguments) + 1)):
            count = narrow.GetCallSiteAttributeCount(call, index)
            for attribute in filled(count, partial(wide.GetCallSiteAttributes, call, index)):
                invoke.add_to_call(attribute, index)
        call.replace_with(invoke)
        call.erase()

    def resume_at_once(self, personality: Value) -> None:
        """A landing pad that passes every exception on."""
        module = self.module
        type_ = module.struct(module.null, module.zero(module.i32)).type
        landing = Value(wide.BuildLandingPad(self._handle, type_, personality, 0, b""))
        landing.make_cleanup()
        wide.BuildResume(self._handle, landing)

    def intrinsic(self, name: str, first: Value, *rest: int) -> Value:
        """Call an intrinsic that is overloaded on the type of its first argument."""
        others = (self._value(other, first.type) for other in rest)
        return self.call(self.module.intrinsic(name, first.type), first, *others)

    def stack_pointer(self) -> Value:
        return self.call(self.module.intrinsic("llvm.stacksave", self.module.pointer))

    def address_of_return_address(self) -> Value:
        """Where the function's return address is."""
        return self.call(self.module.intrinsic("llvm.addressofreturnaddress", self.module.pointer))

    def jump(self, target: Block) -> None:
        wide.BuildBr(self._handle, target)

    def branch(self, condition: Value, *, likely: Block, unlikely: Block) -> None:
        module = self.module
        branch = Value(wide.BuildCondBr(self._handle, condition, likely, unlikely))
        weights = (module.constant(module.i32, weight) for weight in (2000, 1))
        branch.set_metadata(module.metadata_kind("prof"), module.node("branch_weights", *weights))

    def empty_phi(self, type_: Type) -> Value:
        return Value(wide.BuildPhi(self._handle, type_, b""))

    def phi(self, *incoming: tuple[Value, Block]) -> Value:
        phi = self.empty_phi(incoming[0][0].type)
        for value, block in incoming:
            phi.add_incoming(value, block)
        return phi

    def return_(self, value: Value | None = None) -> None:
        wide.BuildRet(self._handle, value)

"""Values, which include instructions and constants, and basic blocks.

A property that suits only some instructions must not be asked of others: LLVM does not check.
"""

from redzone.llvm.debug import Location
from redzone.llvm.enums import Kind, Opcode, Ordering
from redzone.llvm.library import array, c_bytes, counted, narrow, text, wide
from redzone.llvm.types import Type

FUNCTION_INDEX = 0xFFFFFFFF
RETURN_INDEX = 0  # parameters follow, from 1

_attribute_kinds: dict[str, int] = {}


def attribute_kind(name: str) -> int:
    """0 if this version of LLVM has no such attribute."""
    if name not in _attribute_kinds:
        _attribute_kinds[name] = narrow.GetEnumAttributeKindForName(*counted(name))
    return _attribute_kinds[name]


class Value(int):
    __slots__ = ()

    @property
    def kind(self) -> int:
        return narrow.GetValueKind(self)

    @property
    def is_assembly(self) -> bool:
        return bool(wide.IsAInlineAsm(self))

    @property
    def assembly_code(self) -> str:
        return text(wide.GetInlineAsmAsmString, self)

    @property
    def assembly_constraints(self) -> str:
        return text(wide.GetInlineAsmConstraintString, self)

    @property
    def type(self) -> Type:
        return Type(wide.TypeOf(self))

    @property
    def name(self) -> str:
        return text(wide.GetValueName2, self)

    def rename(self, name: str) -> None:
        wide.SetValueName2(self, *counted(name))

    def operand(self, index: int) -> "Value":
        return Value(wide.GetOperand(self, index))

    def operands(self) -> list["Value"]:
        return [Value(wide.GetOperand(self, i)) for i in range(narrow.GetNumOperands(self))]

    def set_operand(self, index: int, value: "Value") -> None:
        wide.SetOperand(self, index, value)

    def users(self) -> list["Value"]:
        users = []
        use = wide.GetFirstUse(self)
        while use:
            users.append(Value(wide.GetUser(use)))
            use = wide.GetNextUse(use)
        return users

    @property
    def is_used(self) -> bool:
        return bool(wide.GetFirstUse(self))

    def replace_with(self, other: "Value") -> None:
        wide.ReplaceAllUsesWith(self, other)

    @property
    def integer(self) -> int | None:
        """The signed value of a constant integer of up to 64 bits."""
        if narrow.GetValueKind(self) != Kind.CONSTANT_INT:
            return None
        type_ = self.type
        if not type_.is_integer or type_.bits > 64:
            return None
        bits = wide.ConstIntGetSExtValue(self)
        return bits - (bits >> 63 << 64)

    @property
    def alignment(self) -> int:
        return narrow.GetAlignment(self)

    def set_alignment(self, alignment: int) -> None:
        wide.SetAlignment(self, alignment)

    # Instructions

    @property
    def opcode(self) -> int:
        """Of an instruction. NONE for any other value."""
        return narrow.GetInstructionOpcode(self)

    @property
    def operator(self) -> int:
        """The opcode of an instruction or of a constant expression."""
        opcode = narrow.GetInstructionOpcode(self)
        if opcode or narrow.GetValueKind(self) != Kind.CONSTANT_EXPRESSION:
            return opcode
        return narrow.GetConstOpcode(self)

    @property
    def block(self) -> "Block":
        return Block(wide.GetInstructionParent(self))

    @property
    def next(self) -> "Value":
        return Value(wide.GetNextInstruction(self))

    @property
    def previous(self) -> "Value":
        return Value(wide.GetPreviousInstruction(self))

    @property
    def location(self) -> Location:
        return Location(wide.InstructionGetDebugLoc(self))

    def metadata(self, kind: int) -> "Value":
        return Value(wide.GetMetadata(self, kind))

    def set_metadata(self, kind: int, node: "Value | None") -> None:
        wide.SetMetadata(self, kind, node)

    @property
    def string(self) -> str:
        """Of a metadata string."""
        return text(wide.GetMDString, self)

    def erase(self) -> None:
        wide.InstructionEraseFromParent(self)

    @property
    def is_volatile(self) -> bool:
        return bool(narrow.GetVolatile(self))

    @property
    def is_atomic(self) -> bool:
        """Of a load or a store."""
        return bool(narrow.GetOrdering(self))

    @property
    def orderings(self) -> tuple[int, int]:
        """Of an atomic instruction, when it succeeds and when it fails. Only cmpxchg can."""
        if narrow.IsAtomicSingleThread(self):
            return Ordering.RELAXED, Ordering.RELAXED  # it orders only against signal handlers
        if self.opcode == Opcode.CMPXCHG:
            return narrow.GetCmpXchgSuccessOrdering(self), narrow.GetCmpXchgFailureOrdering(self)
        return narrow.GetOrdering(self), Ordering.RELAXED

    @property
    def is_disjoint(self) -> bool:
        """Of an `or`, which then adds."""
        return bool(narrow.GetIsDisjoint(self))

    @property
    def predicate(self) -> int:
        return narrow.GetICmpPredicate(self)

    @property
    def allocated_type(self) -> Type:
        return Type(wide.GetAllocatedType(self))

    @property
    def indexed_type(self) -> Type:
        """Of a GEP."""
        return Type(wide.GetGEPSourceElementType(self))

    @property
    def is_in_bounds(self) -> bool:
        return bool(narrow.IsInBounds(self))

    def drop_promises(self) -> None:
        """Let a GEP leave its object, and wrap."""
        wide.GEPSetNoWrapFlags(self, 0)

    def incoming(self) -> list[tuple["Value", "Block"]]:
        """Of a phi."""
        return [
            (Value(wide.GetIncomingValue(self, i)), Block(wide.GetIncomingBlock(self, i)))
            for i in range(narrow.CountIncoming(self))
        ]

    def add_incoming(self, value: "Value", block: "Block") -> None:
        wide.AddIncoming(self, array([value]), array([block]), 1)

    @property
    def indices(self) -> list[int]:
        """Of an extractvalue or an insertvalue."""
        packed = c_bytes(wide.GetIndices(self), 4 * narrow.GetNumIndices(self))
        return [*memoryview(packed).cast("I")]

    @property
    def lanes_chosen(self) -> list[int | None]:
        """Of a shufflevector. None stands for any."""
        lanes = (narrow.GetMaskValue(self, i) for i in range(narrow.GetNumMaskElements(self)))
        return [None if lane >> 31 else lane for lane in lanes]

    @property
    def is_branch(self) -> bool:
        """With or without a condition. From LLVM 23 those have two opcodes, and before it one."""
        return bool(wide.IsABranchInst(self))

    @property
    def condition(self) -> "Value":
        """Of a conditional branch. Null for any other instruction."""
        is_conditional = self.is_branch and narrow.GetNumSuccessors(self) == 2
        return Value(wide.GetCondition(self) if is_conditional else 0)

    def set_condition(self, condition: "Value") -> None:
        wide.SetCondition(self, condition)

    def set_successor(self, index: int, block: "Block") -> None:
        wide.SetSuccessor(self, index, block)

    def make_cleanup(self) -> None:
        """Have a landing pad entered for every exception."""
        wide.SetCleanup(self, True)

    # Calls

    @property
    def callee(self) -> "Value":
        return Value(wide.GetCalledValue(self))

    def arguments(self) -> list["Value"]:
        return [Value(wide.GetOperand(self, i)) for i in range(narrow.GetNumArgOperands(self))]

    def call_has(self, attribute: str, index: int = FUNCTION_INDEX) -> bool:
        return bool(wide.GetCallSiteEnumAttribute(self, index, attribute_kind(attribute)))

    def add_to_call(self, attribute: int, index: int = FUNCTION_INDEX) -> None:
        wide.AddCallSiteAttribute(self, index, attribute)

    def remove_from_call(self, attribute: str, index: int = FUNCTION_INDEX) -> None:
        wide.RemoveCallSiteEnumAttribute(self, index, attribute_kind(attribute))

    def copied_type(self, argument: int) -> Type:
        """The type of an argument that is passed `byval`, or null."""
        return self.call_type("byval", argument + 1)

    def call_type(self, attribute: str, index: int) -> Type:
        """The value of an attribute that names a type, or null."""
        found = wide.GetCallSiteEnumAttribute(self, index, attribute_kind(attribute))
        return Type(found and wide.GetTypeAttributeValue(found))

    def call_number(self, attribute: str, index: int) -> int:
        found = wide.GetCallSiteEnumAttribute(self, index, attribute_kind(attribute))
        return found and wide.GetEnumAttributeValue(found)

    @property
    def called_type(self) -> Type:
        return Type(wide.GetCalledFunctionType(self))

    @property
    def fixed_argument_count(self) -> int:
        return narrow.CountParamTypes(self.called_type)

    @property
    def may_be_tail_call(self) -> bool:
        return narrow.GetTailCallKind(self) in (1, 2)

    @property
    def must_be_tail_call(self) -> bool:
        return narrow.GetTailCallKind(self) == 2

    def forbid_tail_call(self) -> None:
        wide.SetTailCallKind(self, 3)


class Block(int):
    __slots__ = ()

    @property
    def name(self) -> str:
        return Value(wide.BasicBlockAsValue(self)).name

    @property
    def has_one_predecessor(self) -> bool:
        return len(Value(wide.BasicBlockAsValue(self)).users()) == 1

    @property
    def first(self) -> Value:
        return Value(wide.GetFirstInstruction(self))

    @property
    def function(self) -> Value:
        return Value(wide.GetBasicBlockParent(self))

    @property
    def terminator(self) -> Value:
        return Value(wide.GetBasicBlockTerminator(self))

    def instructions(self) -> list[Value]:
        instructions = []
        instruction = wide.GetFirstInstruction(self)
        while instruction:
            instructions.append(Value(instruction))
            instruction = wide.GetNextInstruction(instruction)
        return instructions

    def successors(self) -> list["Block"]:
        end = wide.GetBasicBlockTerminator(self)
        return [Block(wide.GetSuccessor(end, i)) for i in range(narrow.GetNumSuccessors(end))]

    def redirect_to(self, other: "Block") -> None:
        """Change every jump to this block. Phis that name it as a predecessor stay as they are."""
        for user in Value(wide.BasicBlockAsValue(self)).users():
            if not user.opcode:
                user.replace_with(Value(wide.BlockAddress(self.function, other)))
                continue
            for index in range(narrow.GetNumSuccessors(user)):
                if wide.GetSuccessor(user, index) == self:
                    user.set_successor(index, other)

    def delete(self) -> None:
        wide.DeleteBasicBlock(self)

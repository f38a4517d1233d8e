"""A module: reading and writing it, its symbols, and the types and constants of its context."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from redzone.errors import RedzoneError, unsupported_target
from redzone.llvm import debug
from redzone.llvm.enums import Linkage
from redzone.llvm.library import (
    array,
    c_bytes,
    c_string,
    callback,
    counted,
    encode,
    filled,
    narrow,
    text,
    wide,
    with_output,
)
from redzone.llvm.symbols import Function, Global
from redzone.llvm.types import Type
from redzone.llvm.values import Block, Value, attribute_kind

_ERROR, _WARNING = 0, 1
_RETURN_STATUS, _OVERRIDING_FLAG = 2, 3
_DEFAULT_LEVEL, _PIC, _DEFAULT_CODE_MODEL = 2, 2, 0


def _chain(first: int, following: Callable[..., int]) -> Iterator[int]:
    while first:
        yield first
        first = following(first)


class Module:
    def __init__(self, path: str) -> None:
        """Read bitcode or text."""
        self.context = wide.ContextCreate()
        self.warnings: list[str] = []
        self._errors: list[str] = []
        self._handler = callback(self._on_diagnostic)
        wide.ContextSetDiagnosticHandler(self.context, self._handler, None)
        self.handle = self._parse(path)
        self._layout = wide.GetModuleDataLayout(self.handle)

        self.void = Type(wide.VoidTypeInContext(self.context))
        self.pointer = Type(wide.PointerTypeInContext(self.context, 0))
        self.i1, self.i8, self.i32, self.i64 = map(self.integer_type, (1, 8, 32, 64))
        self.null = self.zero(self.pointer)

        # Types and small constants are unique in their context, so their answers can be kept.
        self.size_of = cache(self._size_of)
        self.stored_size_of = cache(self._stored_size_of)
        self.constant = cache(self._constant)
        self.describe_scope = cache(self._describe_scope)

    def _parse(self, path: str) -> int:
        def read(message: object) -> int:
            failed, buffer = with_output(
                lambda to: narrow.CreateMemoryBufferWithContentsOfFile(encode(path), to, message)
            )
            if failed:
                return 0
            return with_output(
                lambda to: narrow.ParseIRInContext(self.context, buffer, to, message)
            )[1]

        handle, message = with_output(read)
        if not handle:
            raise RedzoneError(f"cannot read {path} as LLVM IR: {c_string(message).strip()}")
        return handle

    def _on_diagnostic(self, diagnostic: int, _: int) -> None:
        severity = narrow.GetDiagInfoSeverity(diagnostic)
        if severity in (_ERROR, _WARNING):
            message = c_string(wide.GetDiagInfoDescription(diagnostic))
            (self._errors if severity == _ERROR else self.warnings).append(message)

    def write(self, path: str, *, as_text: bool = False) -> None:
        # LLVM's own writers end the process when the disk is full.
        with open(path, "wb") as file:
            file.write(self._text() if as_text else self.bitcode())

    def _text(self) -> bytes:
        return encode(c_string(wide.PrintModuleToString(self.handle)))

    def bitcode(self) -> bytes:
        buffer = wide.WriteBitcodeToMemoryBuffer(self.handle)
        contents = c_bytes(wide.GetBufferStart(buffer), wide.GetBufferSize(buffer))
        wide.DisposeMemoryBuffer(buffer)
        return contents

    def verify(self) -> None:
        failed, message = with_output(narrow.VerifyModule, self.handle, _RETURN_STATUS)
        if failed:
            raise RedzoneError(f"the IR is not valid: {c_string(message).strip()}")

    @property
    def triple(self) -> str:
        return c_string(wide.GetTarget(self.handle))

    @property
    def is_for_aarch64(self) -> bool:
        return self.triple.startswith("aarch64")

    @property
    def source_name(self) -> str:
        return text(wide.GetSourceFileName, self.handle)

    def default_to(self, triple: str) -> None:
        """Hand-written IR often names no target, and so no layout for its types."""
        if not self.triple:
            wide.SetTarget(self.handle, triple.encode())
        if not c_string(wide.GetDataLayoutStr(self.handle)):
            wide.SetModuleDataLayout(self.handle, wide.CreateTargetDataLayout(self._machine()))

    def _machine(self) -> int:
        for part in ("TargetInfo", "Target", "TargetMC"):
            getattr(wide, f"Initialize{'AArch64' if self.is_for_aarch64 else 'X86'}{part}")()
        triple = self.triple.encode()
        _, target = with_output(lambda to: with_output(narrow.GetTargetFromTriple, triple, to)[0])
        if not target:
            raise unsupported_target(self.triple)
        # Each function names its own processor and features.
        return wide.CreateTargetMachine(
            target, triple, b"", b"", _DEFAULT_LEVEL, _PIC, _DEFAULT_CODE_MODEL
        )

    def run_passes(self, pipeline: str, *, unroll: bool = False) -> None:
        options = wide.CreatePassBuilderOptions()
        wide.PassBuilderOptionsSetLoopUnrolling(options, unroll)
        wide.PassBuilderOptionsSetLoopInterleaving(options, unroll)
        if error := wide.RunPasses(self.handle, pipeline.encode(), self._machine(), options):
            self._errors.append(c_string(wide.GetErrorMessage(error)))
        if self._errors:
            raise RedzoneError(f"the optimiser failed: {self._errors[0]}")

    # Symbols

    def functions(self) -> list[Function]:
        return [*map(Function, _chain(wide.GetFirstFunction(self.handle), wide.GetNextFunction))]

    def variables(self) -> list[Global]:
        return [*map(Global, _chain(wide.GetFirstGlobal(self.handle), wide.GetNextGlobal))]

    def ifunc_resolvers(self) -> list[Function]:
        ifuncs = _chain(wide.GetFirstGlobalIFunc(self.handle), wide.GetNextGlobalIFunc)
        return [Function(wide.GetGlobalIFuncResolver(ifunc)) for ifunc in ifuncs]

    def function(self, name: str) -> Function:
        """Null if there is none."""
        return Function(wide.GetNamedFunction(self.handle, encode(name)))

    def variable(self, name: str) -> Global:
        """Null if there is none."""
        return Global(wide.GetNamedGlobal(self.handle, encode(name)))

    def add_function(self, name: str, type_: Type, linkage: int) -> Function:
        function = Function(wide.AddFunction(self.handle, encode(name), type_))
        function.set_linkage(linkage)
        return function

    def declare_variable(self, name: str, type_: Type, linkage: int) -> Global:
        variable = Global(wide.AddGlobal(self.handle, type_, encode(name)))
        variable.set_linkage(linkage)
        return variable

    def define_variable(
        self, name: str, value: Value, *, is_constant: bool, linkage: int = Linkage.PRIVATE
    ) -> Global:
        variable = self.declare_variable(name, value.type, linkage)
        variable.set_initializer(value)
        wide.SetGlobalConstant(variable, is_constant)
        return variable

    def define_text(self, name: str, contents: str) -> Global:
        return self.define_variable(name, self.data(encode(contents) + b"\0"), is_constant=True)

    def add_alias(self, name: str, type_: Type, target: Value, linkage: int) -> Global:
        alias = Global(wide.AddAlias2(self.handle, type_, 0, target, encode(name)))
        alias.set_linkage(linkage)
        return alias

    def intrinsic(self, name: str, *overloads: Type) -> Function:
        number = narrow.LookupIntrinsicID(*counted(name))
        return Function(
            wide.GetIntrinsicDeclaration(self.handle, number, array(overloads), len(overloads))
        )

    def add_block(self, function: Function, before: Block | None = None) -> Block:
        if before:
            return Block(wide.InsertBasicBlockInContext(self.context, before, b""))
        return Block(wide.AppendBasicBlockInContext(self.context, function, b""))

    def comdat(self, name: str) -> int:
        return wide.GetOrInsertComdat(self.handle, encode(name))

    def entries_of(self, name: str) -> list[Value]:
        """Of one of LLVM's own lists, such as `llvm.global_ctors`."""
        listed = self.variable(name)
        count = listed.value_type.length if listed else 0
        return [Value(wide.GetAggregateElement(listed.initializer, i)) for i in range(count)]

    def append_to(self, name: str, *added: Value) -> None:
        entries = self.array(added[0].type, [*self.entries_of(name), *added])
        if old := self.variable(name):
            old.delete()
        self.define_variable(name, entries, is_constant=False, linkage=Linkage.APPENDING)

    def append_assembly(self, code: str) -> None:
        wide.AppendModuleInlineAsm(self.handle, *counted(code))

    def names(self) -> dict[Value, str]:
        """Of its functions."""
        return {function: function.name for function in self.functions()}

    def has_flag(self, name: str) -> bool:
        return bool(wide.GetModuleFlag(self.handle, *counted(name)))

    def add_flag(self, name: str, value: int) -> None:
        number = wide.ValueAsMetadata(self.constant(self.i32, value))
        wide.AddModuleFlag(self.handle, _OVERRIDING_FLAG, *counted(name), number)

    # Types and their layout

    def integer_type(self, bits: int) -> Type:
        return Type(wide.IntTypeInContext(self.context, bits))

    def _size_of(self, type_: Type) -> int:
        """With its padding, as in an array."""
        return wide.ABISizeOfType(self._layout, type_)

    def _stored_size_of(self, type_: Type) -> int:
        """The bytes that a load or a store touches."""
        return wide.StoreSizeOfType(self._layout, type_)

    def offset_of(self, struct: Type, field: int) -> int:
        return wide.OffsetOfElement(self._layout, struct, field)

    def alignment_of(self, variable: Global) -> int:
        return max(variable.alignment, narrow.PreferredAlignmentOfGlobal(self._layout, variable))

    # Constants

    def _constant(self, type_: Type, value: int) -> Value:
        return Value(wide.ConstInt(type_, value % (1 << min(type_.bits, 64)), False))

    def zero(self, type_: Type) -> Value:
        return Value(wide.ConstNull(type_))

    def ones(self, type_: Type) -> Value:
        return Value(wide.ConstAllOnes(type_))

    def data(self, contents: bytes) -> Value:
        return Value(wide.ConstStringInContext2(self.context, contents, len(contents), True))

    def struct(self, *fields: Value, is_packed: bool = False) -> Value:
        return Value(wide.ConstStructInContext(self.context, array(fields), len(fields), is_packed))

    def array(self, element: Type, values: Sequence[Value]) -> Value:
        return Value(wide.ConstArray2(element, array(values), len(values)))

    def vector(self, lanes: Sequence[Value]) -> Value:
        return Value(wide.ConstVector(array(lanes), len(lanes)))

    def address_in(self, symbol: Value, offset: int) -> Value:
        return Value(wide.ConstGEP2(self.i8, symbol, array([self.constant(self.i64, offset)]), 1))

    def assembly(self, type_: Type, code: str, constraints: str, *, is_pure: bool = False) -> Value:
        """Inline assembly, to be called like a function."""
        words = (*counted(code), *counted(constraints))
        return Value(wide.GetInlineAsm(type_, *words, not is_pure, False, 0, False))

    # Attributes and metadata

    def attribute(self, name: str, value: int = 0) -> int:
        return wide.CreateEnumAttribute(self.context, attribute_kind(name), value)

    def string_attribute(self, name: str, value: str = "") -> int:
        return wide.CreateStringAttribute(self.context, *counted(name), *counted(value))

    def no_capture_attribute(self) -> int:
        return self.attribute("captures" if attribute_kind("captures") else "nocapture")

    def type_attribute(self, name: str, type_: Type) -> int:
        return wide.CreateTypeAttribute(self.context, attribute_kind(name), type_)

    def metadata_kind(self, name: str) -> int:
        return narrow.GetMDKindIDInContext(self.context, *counted(name))

    def node(self, *operands: str | Value) -> Value:
        nodes = [
            wide.MDStringInContext2(self.context, *counted(operand))
            if isinstance(operand, str)
            else wide.ValueAsMetadata(operand)
            for operand in operands
        ]
        node = wide.MDNodeInContext2(self.context, array(nodes), len(nodes))
        return Value(wide.MetadataAsValue(self.context, node))

    def named(self, name: str) -> list[Value]:
        """The nodes of a named list of metadata."""
        count = narrow.GetNamedMetadataNumOperands(self.handle, name.encode())
        fill = partial(wide.GetNamedMetadataOperands, self.handle, name.encode())
        return [*map(Value, filled(count, fill))]

    def location_of(self, function: Function) -> debug.Location:
        """Of its first line. Null without debug information."""
        scope = wide.GetSubprogram(function)
        line = scope and narrow.DISubprogramGetLine(scope)
        return debug.Location(
            scope and wide.DIBuilderCreateDebugLocation(self.context, line, 0, scope, None)
        )

    def _describe_scope(self, scope: int) -> debug.Declaration:
        return debug.describe_scope(self.context, scope)

    def describe(self, symbol: Global) -> debug.Declaration | None:
        """Where a function or a variable is defined, if there is debug information."""
        attachments = symbol.attachments(self.metadata_kind("dbg"))
        if not attachments:
            return None
        if isinstance(symbol, Function):
            return self.describe_scope(attachments[0])
        return debug.describe_global(attachments[0])

    def move_debug_info(self, variable: Global, into: Global, offset: int) -> None:
        kind = self.metadata_kind("dbg")
        for attachment in variable.attachments(kind)[:1]:
            debug.move_global(self.handle, attachment, offset)
            into.attach(kind, attachment)

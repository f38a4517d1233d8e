"""The values that have linkage: global variables, aliases and functions."""

from redzone.llvm.library import (
    c_bytes,
    c_string,
    counted,
    encode,
    filled,
    narrow,
    wide,
    with_output,
)
from redzone.llvm.types import Type
from redzone.llvm.values import FUNCTION_INDEX, Block, Value, attribute_kind


class Global(Value):
    __slots__ = ()

    @property
    def is_declaration(self) -> bool:
        return bool(narrow.IsDeclaration(self))

    @property
    def value_type(self) -> Type:
        return Type(wide.GlobalGetValueType(self))

    @property
    def linkage(self) -> int:
        return narrow.GetLinkage(self)

    def set_linkage(self, linkage: int) -> None:
        wide.SetLinkage(self, linkage)

    @property
    def visibility(self) -> int:
        return narrow.GetVisibility(self)

    def set_visibility(self, visibility: int) -> None:
        wide.SetVisibility(self, visibility)

    @property
    def section(self) -> str:
        return c_string(wide.GetSection(self))

    def set_section(self, section: str) -> None:
        wide.SetSection(self, encode(section))

    @property
    def has_comdat(self) -> bool:
        return bool(wide.GetComdat(self))

    @property
    def comdat(self) -> int:
        return wide.GetComdat(self)

    def set_comdat(self, comdat: int) -> None:
        """0 stands for none."""
        wide.SetComdat(self, comdat or None)

    @property
    def has_unnamed_address(self) -> bool:
        """Whether no program can depend on its address."""
        return bool(narrow.GetUnnamedAddress(self))

    def attachments(self, kind: int) -> list[int]:
        """The metadata nodes of one kind."""
        entries, count = with_output(wide.GlobalCopyAllMetadata, self)
        nodes = [
            wide.ValueMetadataEntriesGetMetadata(entries, i)
            for i in range(count)
            if narrow.ValueMetadataEntriesGetKind(entries, i) == kind
        ]
        wide.DisposeValueMetadataEntries(entries)
        return nodes

    def attach(self, kind: int, node: int) -> None:
        wide.GlobalSetMetadata(self, kind, node)

    # Variables

    @property
    def initializer(self) -> Value:
        return Value(wide.GetInitializer(self))

    def set_initializer(self, value: Value) -> None:
        wide.SetInitializer(self, value)

    @property
    def is_constant(self) -> bool:
        return bool(narrow.IsGlobalConstant(self))

    @property
    def thread_local_mode(self) -> int:
        """0 unless it is thread-local."""
        return narrow.GetThreadLocalMode(self)

    def set_thread_local_mode(self, mode: int) -> None:
        # The setter is declared for variables, but the field is one that aliases share.
        wide.SetThreadLocalMode(self, mode)

    @property
    def is_kept(self) -> bool:
        """Whether `__attribute__((used))` keeps it for something that the compiler cannot see."""
        return any(
            holder.name in ("llvm.used", "llvm.compiler.used")
            for user in self.users()
            if not user.opcode
            for holder in user.users()
        )

    def delete(self) -> None:
        wide.DeleteGlobal(self)


class Function(Global):
    __slots__ = ()

    @property
    def is_intrinsic(self) -> bool:
        return bool(narrow.GetIntrinsicID(self))

    @property
    def personality(self) -> Value:
        """Null if it has none."""
        return Value(narrow.HasPersonalityFn(self) and wide.GetPersonalityFn(self))

    @property
    def prefix(self) -> bytes | None:
        """None if it has one that is not plain bytes."""
        if not narrow.HasPrefixData(self):
            return b""
        data = wide.GetPrefixData(self)
        is_bytes = wide.IsAConstantDataArray(data) and narrow.IsConstantString(data)
        return c_bytes(*with_output(wide.GetAsString, data)) if is_bytes else None

    def set_prefix(self, data: Value) -> None:
        """Bytes that lie just before its first instruction."""
        wide.SetPrefixData(self, data)

    def blocks(self) -> list[Block]:
        count = narrow.CountBasicBlocks(self)
        return [Block(block) for block in filled(count, lambda to: wide.GetBasicBlocks(self, to))]

    def parameters(self) -> list[Value]:
        return [Value(wide.GetParam(self, i)) for i in range(narrow.CountParams(self))]

    def has(self, attribute: str, index: int = FUNCTION_INDEX) -> bool:
        return bool(wide.GetEnumAttributeAtIndex(self, index, attribute_kind(attribute)))

    def has_string(self, attribute: str) -> bool:
        return bool(wide.GetStringAttributeAtIndex(self, FUNCTION_INDEX, *counted(attribute)))

    def number(self, attribute: str, index: int = FUNCTION_INDEX) -> int | None:
        """The value of an attribute that has one."""
        found = wide.GetEnumAttributeAtIndex(self, index, attribute_kind(attribute))
        return wide.GetEnumAttributeValue(found) if found else None

    def copied_type(self, parameter: int) -> Type:
        """The type of a parameter that is passed `byval`, or null."""
        attribute = wide.GetEnumAttributeAtIndex(self, parameter + 1, attribute_kind("byval"))
        return Type(attribute and wide.GetTypeAttributeValue(attribute))

    def add(self, attribute: int, index: int = FUNCTION_INDEX) -> None:
        wide.AddAttributeAtIndex(self, index, attribute)

    def remove(self, attribute: str, index: int = FUNCTION_INDEX) -> None:
        wide.RemoveEnumAttributeAtIndex(self, index, attribute_kind(attribute))

    @property
    def only_reads_memory(self) -> bool:
        effects = self.number("memory")  # two bits for each kind of memory: reads, writes
        return effects is not None and not effects & 0xAAAAAAAA

    def delete(self) -> None:
        wide.DeleteFunction(self)

"""LLVM's types. Their sizes depend on the target, so `Module` gives those."""

from redzone.llvm.library import array, c_string, narrow, wide

_INTEGER, _STRUCT, _ARRAY, _POINTER, _VECTOR = 8, 10, 11, 12, 13


class Type(int):
    __slots__ = ()

    @property
    def is_integer(self) -> bool:
        return narrow.GetTypeKind(self) == _INTEGER

    @property
    def is_pointer(self) -> bool:
        return narrow.GetTypeKind(self) == _POINTER

    @property
    def is_struct(self) -> bool:
        return narrow.GetTypeKind(self) == _STRUCT

    @property
    def is_array(self) -> bool:
        return narrow.GetTypeKind(self) == _ARRAY

    @property
    def is_vector(self) -> bool:
        return narrow.GetTypeKind(self) == _VECTOR

    @property
    def is_packed(self) -> bool:
        return bool(narrow.IsPackedStruct(self))

    @property
    def is_literal(self) -> bool:
        """Of a struct: whether it has no name."""
        return bool(narrow.IsLiteralStruct(self))

    @property
    def is_union(self) -> bool:
        """Of a struct that clang has named."""
        return self.name.startswith("union.")

    @property
    def name(self) -> str:
        """Of a struct."""
        return c_string(wide.GetStructName(self))

    @property
    def spelling(self) -> str:
        """As in IR."""
        spelling = c_string(message := wide.PrintTypeToString(self))
        wide.DisposeMessage(message)
        return spelling

    @property
    def is_sized(self) -> bool:
        return bool(narrow.TypeIsSized(self))

    @property
    def bits(self) -> int:
        """Of an integer."""
        return narrow.GetIntTypeWidth(self)

    @property
    def element(self) -> "Type":
        """Of an array or a vector."""
        return Type(wide.GetElementType(self))

    @property
    def length(self) -> int:
        """The number of elements, lanes or fields."""
        if self.is_struct:
            return narrow.CountStructElementTypes(self)
        return narrow.GetVectorSize(self) if self.is_vector else wide.GetArrayLength2(self)

    def field(self, index: int) -> "Type":
        return Type(wide.StructGetTypeAtIndex(self, index))

    def array_of(self, length: int) -> "Type":
        return Type(wide.ArrayType2(self, length))

    def vector_of(self, lanes: int) -> "Type":
        return Type(wide.VectorType(self, lanes))

    def returned_from(self, *parameters: "Type") -> "Type":
        """The type of a function."""
        return Type(wide.FunctionType(self, array(parameters), len(parameters), False))

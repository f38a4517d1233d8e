"""Writes the constant records that the runtime reads, as checkers/address/notes.h declares them.

They all go into one array of bytes. A note is known by its offset there, and 0 stands for none.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from redzone.abi.address import FRAME_MAGIC, SiteKind
from redzone.llvm import Linkage, Location, Module
from redzone.llvm.debug import Declaration


class Member(NamedTuple):
    offset: int
    size: int
    is_write: bool
    place: int = 0


class Variable(NamedTuple):
    offset: int
    size: int
    name: str
    place: int


class _Link(int):
    """A field that is stored as the distance from itself to a note."""


class Notes:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._bytes = bytearray(8)
        self._written: dict[object, int] = {}
        self._places: dict[Location, int] = {Location(0): 0}
        self.symbol = module.declare_variable("redzone.notes", module.i8, Linkage.EXTERNAL)

    def finish(self) -> None:
        module, name = self._module, self.symbol.name
        notes = module.define_variable("", module.data(bytes(self._bytes)), is_constant=True)
        notes.set_alignment(8)
        self.symbol.replace_with(notes)
        self.symbol.delete()
        notes.rename(name)

    def place(self, location: Location) -> int:
        if (note := self._places.get(location)) is None:
            function, file, _ = self._module.describe_scope(location.scope)
            caller = self.place(location.inlined_at)
            note = self._places[location] = self._place(
                function, file, caller, location.line, location.column
            )
        return note

    def declaration(self, declared: Declaration | None) -> int:
        return self._place(declared.function, declared.file, 0, declared.line, 0) if declared else 0

    def _place(self, function: str, file: str, caller: int, line: int, column: int) -> int:
        return self._write(
            "iiiII", [self._text(function), self._text(file), _Link(caller), line, column]
        )

    def variable(self, variable: Variable) -> int:
        return self._write("QQii", self._variable_fields(variable))

    def variables(self, variables: Sequence[Variable]) -> int:
        fields = [field for variable in variables for field in self._variable_fields(variable)]
        return self._write("QQii" * len(variables), fields)

    def frame(self, variables: Sequence[Variable]) -> int:
        fields = [field for variable in variables for field in self._variable_fields(variable)]
        return self._write("II" + "QQii" * len(variables), [FRAME_MAGIC, len(variables), *fields])

    def _variable_fields(self, variable: Variable) -> list[int]:
        return [variable.offset, variable.size, self._text(variable.name), _Link(variable.place)]

    def site(self, kind: int, members: Sequence[Member], stride: int = 0, variable: int = 0) -> int:
        extent = max(
            stride * (kind == SiteKind.ANCHORED),
            *(member.offset + member.size for member in members),
        )
        fields = [kind, len(members), extent, stride, _Link(variable)]
        for offset, size, is_write, place in members:
            fields += offset, size, is_write, _Link(place)
        return self._write("HHIii" + "iIIi" * len(members), fields)

    def _text(self, text: str) -> _Link:
        if text and text not in self._written:
            self._written[text] = len(self._bytes)
            self._bytes += text.encode(errors="surrogateescape") + b"\0"
        return _Link((text and self._written[text]) or 0)

    def _write(self, layout: str, fields: list[int]) -> int:
        key = (layout, *fields)
        if key not in self._written:
            self._bytes += bytes(-len(self._bytes) % (8 if "Q" in layout else 4))
            self._written[key] = position = len(self._bytes)
            for index, code in enumerate(layout):
                if fields[index] and isinstance(fields[index], _Link):
                    fields[index] -= position
                position += _FIELD_SIZES[code]
            self._bytes += struct.pack(f"<{layout}", *fields)
        return self._written[key]


_FIELD_SIZES = {code: struct.calcsize(f"<{code}") for code in "HIiQ"}

"""Writes tags and layouts as the data that checkers/type/types.h and objects.c read."""

import hashlib
import struct
from functools import cache

from redzone.abi.type import AGREED_TYPES, CELL_NUMBER, TYPE_DEPTH
from redzone.instrument.type.layouts import Layout
from redzone.instrument.type.tags import Tag
from redzone.llvm import Module, Value

_EACH_CELL = 0x0001_0001_0001_0001
_TAG = struct.Struct(f"<2Q{2 * AGREED_TYPES}x{2 * TYPE_DEPTH + 1}IB??xQ")


def _hash(text: str, size: int) -> int:
    """0 only for no text."""
    digest = hashlib.blake2b(ascii(text).encode(), digest_size=size).digest()
    return bool(text) and int.from_bytes(digest, "little") | 1


def _mask(cells: int) -> int:
    return CELL_NUMBER * _EACH_CELL % (1 << 16 * min(cells, 4))


class Tables:
    def __init__(self, module: Module) -> None:
        self._module = module
        self.tag = cache(self._tag)
        self.no_tag = cache(self._no_tag)
        self.layout = cache(self._layout)

    def _tag(self, tag: Tag) -> Value:
        lists = [
            *(tag.lineage + ("",) * TYPE_DEPTH)[:TYPE_DEPTH],
            *(tag.path + ("",) * TYPE_DEPTH)[:TYPE_DEPTH],
        ]
        fields = _TAG.pack(
            CELL_NUMBER * _EACH_CELL, _mask(tag.size // 2),
            *(_hash(name, 4) for name in (*lists, tag.member)),
            tag.size, tag.is_cxx, tag.is_vague, _hash(str(tag), 8),
        )  # fmt: skip
        name = self._module.define_text("redzone.type.name", tag.name)
        return self._define("tag", self._module.data(fields), name, is_constant=False)

    def _no_tag(self, cells: int) -> Value:
        """For a write of bytes, which has nothing to do if its cells have no type."""
        return self._define("bytes", self._module.data(struct.pack("<2Q", 0, _mask(cells))))

    def _layout(self, layout: Layout) -> Value:
        module = self._module
        head = module.data(struct.pack("<2I", layout.size, len(layout.fields)))
        fields = ((module.constant(module.i64, at), self.tag(tag)) for at, tag in layout.fields)
        return self._define("layout", head, *(part for field in fields for part in field))

    def _define(self, name: str, *fields: Value, is_constant: bool = True) -> Value:
        value = self._module.struct(*fields)
        table = self._module.define_variable(f"redzone.type.{name}", value, is_constant=is_constant)
        table.set_alignment(16)
        return table

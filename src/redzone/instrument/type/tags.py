"""The type of an access, from the type-based alias information that clang gives it.

    struct Pair { int first; float *second; };    struct Box { long id; struct Pair pair; };

    box->pair.second    ->    lineage  pointer, float *
                              path     Pair+8, Box+8

Two accesses may alias if, in each list, one has the start of the other's. So `void *` aliases
`float *`, and a plain `float *` aliases the member. Characters, members of unions and `may_alias`
types have no tag.
"""

import re
from functools import cache
from typing import NamedTuple

from redzone.abi.type import TYPE_DEPTH
from redzone.instrument.source import plain_name
from redzone.llvm import Module, Opcode, Type, Value, demangle

_CHARACTER = "omnipotent char"
_POINTER = re.compile(r"(?:any )?p(\d+) (.*)")
# POSIX has programs convert between these.
_MEANT_TO_ALIAS = re.compile(r"sockaddr(_\w+)?")
_NUMBERS = {
    "half": "_Float16", "bfloat": "__bf16", "float": "float", "double": "double",
    "x86_fp80": "long double", "fp128": "__float128", "ptr": "pointer",
    "i16": "short", "i32": "int", "i64": "64-bit integer", "i128": "__int128",
}  # fmt: skip


class Tag(NamedTuple):
    name: str  # for reports
    size: int
    is_cxx: bool  # the languages name types differently, so between them only lineage[0] counts
    lineage: tuple[str, ...]  # its machine type, and then ever narrower types of the language
    path: tuple[str, ...] = ()  # the structs around it with its offset in each, innermost first
    member: str = ""  # the first of those, under a name that an LLVM type can give too
    is_vague: bool = False  # it is known only from an LLVM type

    def may_alias(self, other: "Tag") -> bool:
        """As rz_types_may_alias in the runtime."""
        if self.is_cxx != other.is_cxx:
            return self.lineage[0] == other.lineage[0]
        pairs = [*zip(self.lineage, other.lineage, strict=False)]
        pairs += zip(self.path, other.path, strict=False)
        pairs += [(self.member, other.member)] * bool(self.member and other.member)
        return all(ours == theirs for ours, theirs in pairs)


def tag_of_type(module: Module, type_: Type, *, is_cxx: bool) -> Tag | None:
    """None for bytes, vectors and aggregates."""
    if type_.is_struct or type_.is_array or not (name := _NUMBERS.get(type_.spelling)):
        return None
    is_vague = type_.is_integer or type_ == module.pointer  # several types share those
    return Tag(name, module.stored_size_of(type_), is_cxx, (type_.spelling,), is_vague=is_vague)


def name_of_struct(type_: Type) -> str:
    """As the source has it, by a typedef if need be. Empty if it has none."""
    name = re.sub(r"^\w+\.|(\.base|\.\d+)+$", "", type_.name)
    return "" if name == "anon" else name


def member_key(struct: str, offset: int) -> str:
    """Empty unless clang is sure to give the struct this name in both of its descriptions."""
    last = plain_name(struct).rpartition("::")[2]
    return f"{last}+{offset}" if last.isidentifier() and not struct.startswith("std::") else ""


class Tags:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._kind = module.metadata_kind("tbaa")
        self.of_node = cache(self._of_node)
        self._fields_of = cache(_fields_of)
        self._identity = cache(self._identity_of)

    def of(self, access: Value) -> Tag | None:
        """Of a load or a store."""
        node = access.metadata(self._kind)
        if not node or access.is_atomic:
            return None
        moved = access if access.opcode == Opcode.LOAD else access.operand(0)
        tag = self.of_node(*node.operands()[:3], moved.type)
        if tag and tag.name.endswith(_UNNAMED):
            pointer = access.operand(access.opcode == Opcode.STORE)
            if name := _typedef_around(pointer, len(tag.path)):
                return tag._replace(name=tag.name.removesuffix(_UNNAMED) + name)
        return tag

    def _of_node(self, base: Value, scalar: Value, offset: Value, type_: Type) -> Tag | None:
        ancestors = self._ancestors_of(scalar)
        if _CHARACTER not in ancestors[:-1]:
            return None
        is_cxx = "Simple C++" in ancestors[0]
        if not (vague := tag_of_type(self._module, type_, is_cxx=is_cxx)):
            return None
        narrower = [name for name in ancestors[2:] if name != "any pointer" and vague.is_vague]
        tag = Tag(
            _spelled(ancestors[-1]), vague.size, is_cxx, (*vague.lineage, *narrower)[:TYPE_DEPTH]
        )
        if not (steps := self._path(base, scalar, offset.integer or 0)):
            return tag
        names = [_spelled(struct.operand(0).string) for struct, _ in steps]
        if any(map(_MEANT_TO_ALIAS.fullmatch, names)):
            return None
        path = [f"{self._identity(struct)}+{within}" for struct, within in steps]
        outermost = f"{'struct ' * (not is_cxx)}{names[-1]}" if names[-1] else _UNNAMED
        return tag._replace(
            name=f"{tag.name} at offset {offset.integer} of {outermost}",
            path=tuple(path[:TYPE_DEPTH]),
            member=member_key(names[0], steps[0][1]),
        )

    def _ancestors_of(self, scalar: Value) -> list[str]:
        """Their names, from the root down to its own."""
        parents = self._fields_of(scalar)[:1]
        return [*(self._ancestors_of(parents[0][0]) if parents else ()), scalar.operand(0).string]

    def _path(self, node: Value, scalar: Value, offset: int) -> list[tuple[Value, int]] | None:
        """Each struct on the way, innermost first, with the offset of the member that is taken."""
        if node == scalar:
            return None if offset else []
        fields = self._fields_of(node)
        nearest = max((start for _, start in fields if start <= offset), default=None)
        for field, start in fields:  # empty members share their offset with another
            if (
                start == nearest
                and (inner := self._path(field, scalar, offset - start)) is not None
            ):
                return [*inner, (node, start)]
        return None

    def _identity_of(self, node: Value) -> str:
        """A C struct without a tag is the same as any other with such members."""
        return node.operand(0).string or str(
            [(self._identity(field), start) for field, start in self._fields_of(node)]
        )


_UNNAMED = "an unnamed struct"


def _fields_of(node: Value) -> list[tuple[Value, int]]:
    """Of a struct. A scalar has its parent in place of them."""
    name, *rest = node.operands()
    if not name.string and len(rest) % 2:  # a layout that clang has only as an experiment
        return []
    return [
        (field, start.integer or 0) for field, start in zip(rest[::2], rest[1::2], strict=False)
    ]


def _spelled(name: str) -> str:
    if pointer := _POINTER.fullmatch(name):
        target = "void" if name.startswith("any ") else _spelled(pointer[2])
        return f"{target} {'*' * int(pointer[1])}"
    plain = {_CHARACTER: "char", "any pointer": "pointer"}.get(name)
    return plain or demangle(name).removeprefix("typeinfo name for ")


def _typedef_around(pointer: Value, levels: int) -> str:
    name = ""
    for _ in range(levels):
        if pointer.operator != Opcode.GEP or not pointer.indexed_type.is_struct:
            return ""
        name, pointer = name_of_struct(pointer.indexed_type), pointer.operand(0)
    return name

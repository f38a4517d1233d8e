"""Reading source positions from debug information."""

import os
from typing import NamedTuple

from redzone.llvm.library import array, filled, narrow, text, wide

# Where debug nodes keep their operands. A lexical block has only a file and a parent.
_PARENT, _NAME, _LINKAGE_NAME = 1, 2, 3
_EXPRESSION = 1
_DW_OP_PLUS_UCONST = 0x23


class Location(int):
    __slots__ = ()

    @property
    def line(self) -> int:
        return narrow.DILocationGetLine(self)

    @property
    def column(self) -> int:
        return narrow.DILocationGetColumn(self)

    @property
    def scope(self) -> int:
        return wide.DILocationGetScope(self)

    @property
    def inlined_at(self) -> "Location":
        return Location(wide.DILocationGetInlinedAt(self))

    def without_column(self, beside: int) -> "Location":
        """`beside` is any value of its module."""
        context = wide.GetTypeContext(wide.TypeOf(beside))
        parts = self.line, 0, self.scope, self.inlined_at
        return Location(wide.DIBuilderCreateDebugLocation(context, *parts))


class Declaration(NamedTuple):
    function: str
    file: str
    line: int


def _path(file: int) -> str:
    if not file:
        return ""
    return os.path.join(text(wide.DIFileGetDirectory, file), text(wide.DIFileGetFilename, file))


def _operands(node: int) -> list[int]:
    return filled(narrow.GetMDNodeNumOperands(node), lambda to: wide.GetMDNodeOperands(node, to))


def describe_scope(context: int, scope: int) -> Declaration:
    """The function that a scope belongs to, and the file that the scope is in."""
    node = wide.MetadataAsValue(context, scope)
    while len(operands := _operands(node)) <= _NAME:
        node = operands[_PARENT]
    name = operands[_LINKAGE_NAME] or operands[_NAME]
    return Declaration(
        function=text(wide.GetMDString, name) if name else "",
        file=_path(wide.DIScopeGetFile(scope)),
        line=narrow.DISubprogramGetLine(wide.ValueAsMetadata(node)),
    )


def describe_global(attachment: int) -> Declaration:
    variable = wide.DIGlobalVariableExpressionGetVariable(attachment)
    return Declaration(
        "", _path(wide.DIVariableGetFile(variable)), narrow.DIVariableGetLine(variable)
    )


def move_global(module: int, attachment: int, offset: int) -> None:
    """Tell debuggers that the variable lies `offset` bytes into the global that now holds it."""
    builder = wide.CreateDIBuilder(module)
    plain = wide.DIBuilderCreateExpression(builder, None, 0)
    if wide.DIGlobalVariableExpressionGetExpression(attachment) == plain:
        moved = wide.DIBuilderCreateExpression(builder, array([_DW_OP_PLUS_UCONST, offset]), 2)
        node = wide.MetadataAsValue(wide.GetModuleContext(module), attachment)
        wide.ReplaceMDNodeOperandWith(node, _EXPRESSION, moved)
    wide.DisposeDIBuilder(builder)

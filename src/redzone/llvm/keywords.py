"""Reads what LLVM's C API shows of a global variable only in its text, such as `no_sanitize`."""

from redzone.llvm.enums import Linkage
from redzone.llvm.library import c_string, wide
from redzone.llvm.module import Module
from redzone.llvm.symbols import Global

# LLVM walks the module's symbols each time that it prints, so many are best printed at once.
_MOST_PRINTED_ALONE = 2000


def keywords_of(module: Module, *, with_literals: bool = False) -> dict[Global, list[str]]:
    """The trailing keywords of each definition that has a name in the source."""
    variables = module.variables()
    defined = [v for v in variables if not v.is_declaration]
    named = [v for v in defined if with_literals or v.linkage != Linkage.PRIVATE]
    if len(named) > _MOST_PRINTED_ALONE:
        lines = c_string(wide.PrintModuleToString(module.handle)).split("\n")
        texts = dict(zip(variables, (line for line in lines if line[:1] == "@"), strict=False))
    else:
        texts = {variable: _print_alone(module, variable) for variable in named}
    # The keywords follow every quoted name and string, but for that of a comdat.
    return {v: texts[v].split(", comdat")[0].rpartition('"')[2].split(", ") for v in named}


def _print_alone(module: Module, variable: Global) -> str:
    """Without its debug information, for which LLVM would number all of the module's."""
    kind = module.metadata_kind("dbg")
    nodes, initializer = variable.attachments(kind), variable.initializer
    if len(nodes) == 1:  # the C API could not put several back
        wide.GlobalEraseMetadata(variable, kind)
    variable.set_initializer(module.zero(initializer.type))
    text = c_string(wide.PrintValueToString(variable))
    variable.set_initializer(initializer)
    if len(nodes) == 1:
        variable.attach(kind, nodes[0])
    return text

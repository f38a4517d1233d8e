"""What the modes that guard globals may assume of one, and which of them they may lay out anew."""

import re
from fnmatch import fnmatchcase

from redzone.llvm import Global, Linkage, Module, Visibility
from redzone.llvm.keywords import variables_with

_OWN = {Linkage.EXTERNAL, Linkage.INTERNAL, Linkage.PRIVATE}
_SAME_EVERYWHERE = {*_OWN, Linkage.LINK_ONCE_ODR, Linkage.WEAK_ODR}
# Tables of the toolchain's own, and C++'s vtables, type information and guards.
_NOT_THE_PROGRAMS = ("llvm.", "__llvm", "__prof", "__cov", "__sancov", ".src", "_ZT", "_ZG")
# The linker marks the ends of a section that is named as in C. It or the loader reads the others.
_READ_AS_A_WHOLE = re.compile(
    r"\w+|\.?(llvm|gnu|note|debug|comment|interp|[cd]tors|(preinit|init|fini)_array).*"
)


class Globals:
    def __init__(self, module: Module, ignored: tuple[str, ...], opt_out: str) -> None:
        """Leaves alone what the globs `ignored` name, and what has the IR's keyword `opt_out`."""
        self._module = module
        self._ignored = ignored
        self._opted_out = variables_with(module, opt_out)
        self._is_library = module.has_flag("PIC Level") and not module.has_flag("PIE Level")

    def is_interposable(self, variable: Global) -> bool:
        """Whether the loader may bind its name to another module's definition."""
        return (
            self._is_library
            and variable.linkage == Linkage.EXTERNAL
            and variable.visibility == Visibility.DEFAULT
        )

    def is_as_declared(self, variable: Global) -> bool:
        """Whether it is sure to be as large as its type says. Another file's may be smaller."""
        return _is_defined_here(variable) and not self.is_interposable(variable)

    def has_final_size(self, variable: Global) -> bool:
        """Whether nothing legal lies past its end."""
        return _is_defined_here(variable) and self._stands_alone(variable)

    def can_pad(self, variable: Global) -> bool:
        """A weak one can be: if another definition wins, the padded one is merely unused."""
        return bool(
            not variable.is_declaration
            and (variable.linkage in _OWN or variable.linkage == Linkage.WEAK)
            and not variable.has_comdat
            and self._stands_alone(variable)
            and variable.type == self._module.pointer
            and self._module.size_of(variable.value_type)
            and variable.name
            and not variable.name.startswith(_NOT_THE_PROGRAMS)
        )

    def _stands_alone(self, variable: Global) -> bool:
        """In a table that the linker gathers, programs walk on from one variable to the next."""
        section = variable.section
        return not (
            variable in self._opted_out
            or (section and (_READ_AS_A_WHOLE.fullmatch(section) or variable.is_kept))
            or any(fnmatchcase(variable.name, glob) for glob in self._ignored)
        )


def _is_defined_here(variable: Global) -> bool:
    return not variable.is_declaration and variable.linkage in _SAME_EVERYWHERE

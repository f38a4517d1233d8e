"""What the modes that guard globals may assume of one, and which of them they may lay out anew."""

import re
from fnmatch import fnmatchcase

from redzone.llvm import Global, Linkage, Module, Visibility
from redzone.llvm.keywords import keywords_of

_OWN = {Linkage.EXTERNAL, Linkage.INTERNAL, Linkage.PRIVATE}
_MERGED = {Linkage.LINK_ONCE_ODR, Linkage.WEAK_ODR}
_SAME_EVERYWHERE = _OWN | _MERGED
# Tables of the toolchain's own, and C++'s vtables, type information and guards.
_NOT_THE_PROGRAMS = ("llvm.", "__llvm", "__prof", "__cov", "__sancov", ".src", "_ZT", "_ZG")
# The linker marks the ends of a section that is named as in C. It or the loader reads the others.
_READ_AS_A_WHOLE = re.compile(
    r"\w+|\.?(llvm|gnu|note|debug|comment|interp|[cd]tors|(preinit|init|fini)_array).*"
)


class Globals:
    def __init__(
        self, module: Module, ignored: tuple[str, ...], opt_out: str, *, has_list: bool = False
    ) -> None:
        """Leaves alone what the globs `ignored` name, and what has the IR's keyword `opt_out`.

        Only with an ignore list can a literal have that keyword, which is slow to read.
        """
        self._module = module
        self._ignored = ignored
        self._keywords = keywords_of(module, with_literals=has_list)
        self._opted_out = self.marked(opt_out)
        self._is_library = module.has_flag("PIC Level") and not module.has_flag("PIE Level")

    def marked(self, keyword: str) -> set[Global]:
        return {variable for variable, words in self._keywords.items() if keyword in words}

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
        is_own = variable.linkage in _OWN or variable.linkage == Linkage.WEAK
        return is_own and not variable.has_comdat and self._has_room(variable)

    def can_pad_in_comdat(self, variable: Global) -> bool:
        """Whether it names a comdat, which the linker keeps or drops as a whole."""
        return (
            variable.has_comdat
            and variable.linkage in _MERGED
            and variable.comdat == self._module.comdat(variable.name)
            and self._has_room(variable)
        )

    def _has_room(self, variable: Global) -> bool:
        return bool(
            not variable.is_declaration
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

"""The table of modes. Each has a pass in `instrument/` and a folder in `runtime/` of its name."""

from typing import NamedTuple

from redzone.errors import RedzoneError


class Mode(NamedTuple):
    name: str
    finds: str
    sanitizers: str  # clang's names for it, which also turn on the front end's support
    runtime_folders: tuple[str, ...]

    @property
    def base(self) -> str:
        """The mode whose pass and runtime it uses."""
        return self.name.partition("+")[0]


ADDRESS = Mode(
    name="address",
    finds="overflows, use after free, scope or return, bad frees, leaks",
    sanitizers="address",
    runtime_folders=("core", "heap", "libc", "address", "undefined"),
)
ADDRESS_AND_UNDEFINED = ADDRESS._replace(
    name="address+ubsan",
    finds="the same, and the undefined behaviour that clang's UBSan checks for",
    sanitizers="address,undefined",
)

MODES = {mode.name: mode for mode in [ADDRESS, ADDRESS_AND_UNDEFINED]}
DEFAULT = ADDRESS


def mode_named(name: str) -> Mode:
    try:
        return MODES[name.strip().lower()]
    except KeyError:
        raise RedzoneError(f"there is no mode {name!r}. Choose from: {', '.join(MODES)}.") from None

"""The table of modes. Each has a pass in `instrument/` and a folder in `runtime/` of its name."""

from typing import NamedTuple

from redzone.errors import RedzoneError


class Mode(NamedTuple):
    name: str
    finds: str
    sanitizer: str  # clang's name for it, which also turns on the front end's support
    runtime_folders: tuple[str, ...]


ADDRESS = Mode(
    name="address",
    finds="overflows, use after free, scope or return, bad frees, leaks",
    sanitizer="address",
    runtime_folders=("core", "heap", "libc", "address"),
)

MODES = {mode.name: mode for mode in [ADDRESS]}
DEFAULT = ADDRESS


def mode_named(name: str) -> Mode:
    try:
        return MODES[name.strip().lower()]
    except KeyError:
        raise RedzoneError(f"there is no mode {name!r}. Choose from: {', '.join(MODES)}.") from None

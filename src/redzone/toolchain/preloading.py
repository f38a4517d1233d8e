"""The environment in which a plain program runs with a mode's runtime."""

import os
from pathlib import Path

from redzone.modes import Mode
from redzone.toolchain.find import find_toolchain
from redzone.toolchain.machines import machine_of
from redzone.toolchain.runtime import preloadable


def preloading_variables(mode: Mode, program: str, scratch: str) -> dict[str, str]:
    """They are good for as long as the folder `scratch` stays."""
    library = preloadable(find_toolchain(mode, machine_of(program)), mode)
    if {" ", ":"} & set(str(library)):  # LD_PRELOAD has no way to quote these
        link = Path(scratch, library.name)
        link.symlink_to(library)
        library = link
    return {
        "LD_PRELOAD": " ".join([str(library), *os.environ.get("LD_PRELOAD", "").split()]),
        # Interpreters and shells leak by design, and we did not build them.
        "ASAN_OPTIONS": f"detect_leaks=0:{os.environ.get('ASAN_OPTIONS', '')}",
        # Python's own allocator would hide the ends and the lives of its objects.
        "PYTHONMALLOC": os.environ.get("PYTHONMALLOC") or "malloc",
        "REDZONE_PRELOADED": mode.name,
    }

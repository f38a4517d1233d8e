"""Building the programs of tests/races."""

import pytest

from redzone.toolchain.find import find_toolchain
from support import CC, CXX, TESTS, succeed
from support.corpus import header

RACES = TESTS / "races"


def build(path, *flags, compilers=([CC], [CXX]), sanitizer="thread"):
    own = header(path, "flags").split()
    if "-fopenmp" in own:
        libraries = find_toolchain().prefix / "lib"
        if not (libraries / "libomp.so").exists():
            pytest.skip("this clang has no libomp")
        own.append(f"-Wl,-rpath,{libraries}")
    compiler = compilers[path.suffix == ".cpp"]
    succeed(
        *compiler,
        f"-fsanitize={sanitizer}",
        "-g",
        "-w",
        "-pthread",
        *flags,
        path,
        *own,
        "-o",
        "run",
    )
    return "./run"

"""Lets build caches see what their keys would miss: our code, the clang, and the environment.

A cache first tries a key made of the command and the files that it read last time. No variable can
be part of that, so the output of -E makes it give that key up. Its other key is that output itself,
which ends with a digest of all that decides what is compiled.
"""

import hashlib
import json
import os
import re
import sys
from pathlib import Path

from redzone import __version__
from redzone.driver.arguments import Request
from redzone.driver.ignore import for_clang, read_lists
from redzone.driver.jobs import Job
from redzone.toolchain.find import Toolchain

_PACKAGE = Path(__file__).resolve().parent.parent
_NEEDS_PREPROCESSING = Path(__file__).resolve().with_name("always_preprocess.h")
_SOURCE_FILE = re.compile(r".*\.(c|cc|cp|cpp|cxx|c\+\+)", re.IGNORECASE | re.DOTALL)
_VARIABLES = ("REDZONE_DEBUG", "CCC_OVERRIDE_OPTIONS")  # that no request reflects


def signature(request: Request, toolchain: Toolchain, source: str = "") -> str:
    rules = [for_clang(listed, source) for listed in read_lists(request.ignore_lists)]
    choices = request.mode.name, request.strict, request.policy, request.nonblocking
    # Sizes tell two builds of one release apart, and are the same on every machine.
    clang = toolchain.version, toolchain.clang.stat().st_size, toolchain.library.stat().st_size
    variables = [os.environ.get(name, "") for name in _VARIABLES]
    digest = hashlib.sha256(ascii((choices, rules, clang, variables)).encode())
    for path in sorted(_PACKAGE.rglob("*")):
        if path.suffix in (".py", ".c", ".h", ".d"):
            digest.update(path.read_bytes())
    return f"redzone {__version__} ({digest.hexdigest()[:16]})"


def sign_preprocessed(jobs: list[Job], request: Request, toolchain: Toolchain) -> None:
    """End the output of -E with a comment, unless it is a probe's or not C at all."""
    for job in filter(_may_be_for_cache, jobs):
        # A cache reads each file that a line marker names, as it does a header.
        paths = [] if "-P" in job else [*request.ignore_lists, _NEEDS_PREPROCESSING]
        ending = "".join(f"# 1 {json.dumps(str(path), ensure_ascii=False)}\n" for path in paths)
        ending += f"/* {signature(request, toolchain, job[-1])} */\n"
        if (output := job.value_of("-o") or "-") == "-":
            sys.stdout.buffer.write(os.fsencode(ending))
        elif os.path.isfile(output):
            with open(output, "ab") as file:
                file.write(os.fsencode(ending))


def _may_be_for_cache(job: Job) -> bool:
    if "-E" not in job or "-dM" in job or job[-1] == "-" or "assembler" in job[-2]:
        return False
    # Under another suffix it may be a header to precompile or, with -P, a linker script.
    return bool(_SOURCE_FILE.fullmatch(job[-1])) or "-P" not in job

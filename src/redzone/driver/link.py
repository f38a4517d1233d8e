"""Runs clang's link job with the runtime added."""

import os
import re
import subprocess
import sys
from pathlib import Path

from redzone.driver.jobs import Job
from redzone.errors import RedzoneError
from redzone.modes import Mode
from redzone.toolchain import runtime
from redzone.toolchain.find import Toolchain

# What the runtime needs, with older glibc too, and libm, which ASan's users get without asking.
# The runtime hides functions of librt, so the linker cannot tell that a program needs that.
_LIBRARIES = ("--as-needed", "-lm", "-lpthread", "-ldl", "-lgcc_s", "-lc", "--no-as-needed", "-lrt")
_CLANGS_RUNTIME = re.compile(r"libclang_rt\.(a|hwa|l|m|t|rt|ty)san")
_LONGEST_COMMAND = 100_000


def link_checked(job: Job, mode: Mode, toolchain: Toolchain, scratch: str) -> int:
    if (
        "-static" in job
        and "-shared" not in job
        and "-dynamic-linker" not in job
        and "-r" not in job
    ):
        raise RedzoneError(
            "a checked program cannot be linked with -static, because the runtime stands in for "
            "libc's functions. Leave it out; -static-libstdc++ and static libraries work."
        )
    toolchain = toolchain.for_link(job)
    linker, *words = (word for word in job if mode.is_clangs or not _CLANGS_RUNTIME.search(word))
    if "-r" not in job:
        words.insert(0, "--build-id")  # by which a report tells that a program has been rebuilt
    after_output = words.index("-o") + 2
    output = Path(words[after_output - 1])
    if "-shared" in job:
        words[after_output:after_output] = runtime.library_inputs(toolchain, mode)
    elif "-r" not in job:
        words[after_output:after_output] = runtime.program_inputs(toolchain, mode)
        words += _LIBRARIES
        before_libc = words.index("-lc")
        words[before_libc:before_libc] = runtime.inputs_before_libc(toolchain, mode, words)
    if sum(map(len, words)) > _LONGEST_COMMAND:
        listing = Path(scratch, "link.rsp")
        listing.write_bytes(
            os.fsencode("\n".join(re.sub(r"([\s\\'\"])", r"\\\1", w) for w in words))
        )
        words = [f"@{listing}"]

    status = None
    try:
        status = subprocess.run([linker, *words], check=False).returncode
    finally:
        if status != 0 and output.is_file():
            output.unlink()
    if status:
        failure = f"linker command failed with exit code {status} (use -v to see invocation)"
        print(f"clang: error: {failure}", file=sys.stderr)
    return 1 if status else 0

"""The corpus of address mode under tag, mte and guard, and on AArch64.

Each raises no false alarm, and finds each bug as its kind, except as listed here. Where it may
miss all of a program's bugs, the program's clean build is held to having no finding.
"""

import re
from fnmatch import fnmatch
from typing import NamedTuple

import pytest
from support import AARCH64, assert_clean, emulated, run
from support.corpus import CORPUS, OURS, Case


class Setting(NamedTuple):
    flags: list[str]
    folders: list[str]
    may_miss: list[str]  # globs for NAME:VARIANT
    tries: int = 1


# A reused block may have the stale pointer's tag, or give no hint of it.
BY_CHANCE = ["uaf_after_churn*", "overflow_spanning_blocks.c:*", "far_*"]
OF_TAGS = [*BY_CHANCE, "unaligned_tail.c:"]  # it claims to be aligned
UNFILLED = "unterminated_string.c:*"
UNTAGGED = ["thread_local*", "overflow_inline_variable.cpp:*", UNFILLED]
IN_LAST_GRANULE = [
    *(f"overflow_{name}.c:*" for name in ("atomic", "intrinsic", "libc_block", "masked", "vector")),
    *(f"overflow_each_size.c:{size}" for size in (1, 7, 8, 13, 255, 33554433)),
    "alloca_overflow.c:constant", "local_overflow.c:odd_size", "local_overflow.c:scalar",
    "overflow_in_callee.c:", "overflow_in_thread.c:*", "vla_overflow.c:*",
]  # fmt: skip
NOT_SAMPLED = [
    "*:large*", "*:1048576", "*:33554433", "*:*valloc", "allocation_too_big.c:*",
    "invalid_free.c:stack", "invalid_free.c:global",
]  # fmt: skip
READS_OF_SLACK = [
    *(f"overflow_{name}.c:*load*" for name in ("atomic", "each_width", "masked", "vector")),
    "overflow_atomic.c:compare", "overflow_intrinsic.c:copy_from*", "overflow_intrinsic.c:move_n",
    "overflow_libc_block.c:", "unaligned_tail.c:",
]  # fmt: skip
OF_GUARD = ["uaf_after_churn*", *NOT_SAMPLED, *READS_OF_SLACK]
# Found, but more locals have ended since than a thread remembers, so the kind is not known.
FORGOTTEN = "use_after_return_in_recursion.c:bushy"
# Tags need no quarantine, so there is none to outlast, and an emulator is slow to set them.
EMULATED_TAGS = [AARCH64, "-DMOST_CHURN=8000000"]

SETTINGS = {
    "tag": Setting(["--mode=tag"], ["heap", "clean"], OF_TAGS),
    "tag-aarch64": Setting(
        ["--mode=tag", *EMULATED_TAGS], ["heap", "stack", "global", "clean"], [*OF_TAGS, *UNTAGGED]
    ),
    "mte": Setting(
        ["--mode=mte", *EMULATED_TAGS],
        ["heap", "stack", "clean"],
        [*OF_TAGS, *IN_LAST_GRANULE, UNFILLED],
    ),
    # A block lies against either page, at random.
    "guard": Setting(["--mode=guard"], ["heap", "clean"], OF_GUARD, tries=30),
    "guard-aarch64": Setting(["--mode=guard", AARCH64], ["heap"], OF_GUARD, tries=30),
    "address-aarch64": Setting([AARCH64], ["heap", "stack", "global", "clean"], []),
}
OPTIONS = "sample_rate=1:max_simultaneous_allocations=1024:symbolize=0"

# Guard's objects are plain ones, from which the optimiser would remove the bugs.
CASES = [
    pytest.param(setting, case, id=f"{name}-{case}")
    for name, setting in SETTINGS.items()
    for folder in setting.folders
    for path in sorted((CORPUS / folder).glob("*.c*"))
    if (case := Case(path, "-O0" if "guard" in name else "-O1"))
    and not re.search("-lbsd|--strict", case.header("flags"))
    and (name.startswith("address") or not case.header("address only"))
]


def label(case, arguments):
    return f"{case.path.name}:{''.join(arguments)}"


@pytest.mark.parametrize(("setting", "case"), CASES)
@pytest.mark.one_of(r"-O\d|-aarch64|(?<=\[)(tag|mte|address|guard)")
@pytest.mark.one_in(3)
@pytest.mark.thinned(4)
def test_verdict(setting, case):
    options = f"{OPTIONS}:{case.header('options')}"
    to_find = [
        arguments
        for arguments in case.runs
        if case.kinds and not any(fnmatch(label(case, arguments), g) for g in setting.may_miss)
    ]
    if not to_find:
        command = emulated(case.build(OURS, *setting.flags, "-DFIXED"))
        for arguments in case.runs:
            assert_clean(*command, *arguments, REDZONE_OPTIONS=options)
        return
    command = emulated(case.build(OURS, *setting.flags))
    for arguments in to_find:
        runs = (run(*command, *arguments, REDZONE_OPTIONS=options) for _ in range(setting.tries))
        kinds = (re.search(r"==redzone ERROR: (\S+)", done.stderr) for done in runs)
        found = next((kind[1] for kind in kinds if kind), None)
        is_forgotten = label(case, arguments) == FORGOTTEN and setting.flags != [AARCH64]
        assert found in case.kinds or (found and is_forgotten), arguments

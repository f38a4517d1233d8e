"""Each corpus program gets its verdict, its twin is clean, and ASan differs only where noted."""

import pytest
from support import (
    CLANG,
    CLANGXX,
    asan_kind,
    at_one_level,
    run,
)
from support.corpus import BUGGY, CASES, assert_bug_is_found, assert_twin_is_clean

from redzone.toolchain.find import find_toolchain


@pytest.mark.parametrize("case", BUGGY, ids=str)
@at_one_level
@pytest.mark.one_in(2)
@pytest.mark.thinned(2)
def test_bug_is_found_at_its_line(case):
    assert_bug_is_found(case)


@pytest.mark.parametrize("case", CASES, ids=str)
@at_one_level
@pytest.mark.one_in(2)
@pytest.mark.thinned(2)
def test_valid_program_is_clean(case):
    assert_twin_is_clean(case)


@pytest.mark.parametrize("case", CASES, ids=str)
@pytest.mark.full
@pytest.mark.thinned(8)
def test_asan_differs_only_where_noted(case):
    if find_toolchain().version != 22:
        pytest.skip("the notes are for clang 22")
    program = case.build((CLANG, CLANGXX), "-fsanitize=address")
    note = case.header("asan").partition(",")[0]
    for arguments in case.runs:
        done = run(program, *arguments, ASAN_OPTIONS=f"symbolize=0:{case.header('options')}")
        if note == "false alarm":
            assert done.returncode != 0, arguments
        elif note in ("misses", f"misses at {case.level}") or not case.kinds:
            assert asan_kind(done.stderr) is None, arguments
        elif note != "by chance":
            assert asan_kind(done.stderr) is not None, arguments

"""Each race program is reported at its lines, its twin is clean, and TSan differs only as noted."""

import re

import pytest
from support import CLANG, CLANGXX, assert_clean, at_one_level, findings_in, run
from support.corpus import header
from support.races import RACES, build

from redzone.toolchain.find import find_toolchain

PROGRAMS = sorted(RACES.glob("*.c*"))
each_program = pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.name)
each_level = pytest.mark.parametrize("level", ["-O0", "-O2"])


def line_in(path, side):
    return next((frame.get("line") for frame in side["stack"] if frame.get("file") == str(path)), 0)


@each_program
@each_level
@at_one_level
@pytest.mark.one_in(2)
@pytest.mark.thinned(2)
def test_race_is_found_at_its_lines(path, level):
    lines = path.read_text().splitlines()
    marked = {number for number, line in enumerate(lines, 1) if re.search(r"// RACE$", line)}
    done = run(build(path, level, "-DRACY"), REDZONE_FORMAT="json")
    findings = findings_in(done.stderr)
    assert {finding["error"] for finding in findings} == {"data-race"}, done.stderr
    sides = [side for finding in findings for side in (finding, finding["previous"])]
    assert {line_in(path, side) for side in sides} == marked
    assert done.returncode == 66


@each_program
@each_level
@at_one_level
@pytest.mark.one_in(2)
@pytest.mark.thinned(2)
def test_twin_is_clean(path, level):
    assert_clean(build(path, level))


def with_archer(options):
    """TSan needs that tool of libomp's, which conda-forge ships under a name that hides it."""
    libraries = find_toolchain().prefix / "lib"
    return {
        "TSAN_OPTIONS": f"{options}:ignore_noninstrumented_modules=1",
        "OMP_TOOL_LIBRARIES": ":".join(map(str, libraries.glob("libarcher.so*"))),
    }


@each_program
@pytest.mark.full
@pytest.mark.thinned(6)
def test_tsan_differs_only_where_noted(path):
    if find_toolchain().version != 22:
        pytest.skip("the notes are for clang 22")
    variables = {"TSAN_OPTIONS": "symbolize=0:atexit_sleep_ms=0"}
    if "-fopenmp" in header(path, "flags"):
        variables = with_archer(variables["TSAN_OPTIONS"])
    verdicts = []
    for twin, expected, fault in (["-DRACY"], True, "misses"), ([], False, "false alarm"):
        done = run(build(path, "-O1", *twin, compilers=(CLANG, CLANGXX)), timeout=60, **variables)
        if done.returncode not in (0, 66) or "DEADLYSIGNAL" in done.stderr:
            verdicts = ["crashes"]
            break
        verdicts += [fault] * (("ThreadSanitizer: data race" in done.stderr) != expected)
    note = header(path, "tsan").partition(",")[0]
    assert " and ".join(verdicts) in (
        note.removeprefix("sometimes "),
        "" if "sometimes" in note else note,
    )

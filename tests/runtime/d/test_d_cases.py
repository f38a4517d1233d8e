"""Each D case is reported at its line in every mode that claims it, and its twin is clean."""

import re

import pytest
from support import LDC, REDZONE, TESTS, assert_clean, at_one_level, findings_in, run, succeed

CASES = TESTS / "d"
EVERY_BLOCK = "sample_rate=1:max_simultaneous_allocations=200"
BUILDS = [
    ("heap", "address"), ("heap", "tag"), ("heap", "guard"), ("address", "address"),
    ("races", "race"), ("realtime", "realtime"),
    *(("valid", mode) for mode in ("address", "tag", "guard", "race", "realtime")),
]  # fmt: skip


def cases_in(path):
    """By name: the kind and number of each line with a bug, and the line that allocates."""
    cases, bugs, allocating = {}, set(), []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if case := re.match(r"(?:@\w+ )?void (\w+)\(\)", line):
            bugs, allocating = cases[case[1]] = set(), []
        elif bug := re.search(r"// BUG (\S+)$", line):
            bugs.add((bug[1], number))
        elif line.endswith("// ALLOCATED"):
            allocating.append(number)
    assert cases
    return cases


def line_in(path, stack):
    return next((frame["line"] for frame in stack if frame.get("file") == str(path)), 0)


def findings_of_case(name, mode):
    if mode != "guard":
        return findings_in(run("./run", name, "bad", REDZONE_FORMAT="json").stderr)
    # Half of the blocks lie against the other guard page, and then only the free sees an overflow.
    for _ in range(40):
        raw = run("./run", name, "bad", REDZONE_OPTIONS=EVERY_BLOCK).stderr
        if "an earlier WRITE" not in raw:
            break
    return findings_in(run(REDZONE, "report", "--format=json", "-", stdin=raw).stdout)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(("program", "mode"), BUILDS)
@at_one_level
@pytest.mark.one_in(2)
@pytest.mark.thinned(2)
def test_cases(program, mode, level):
    path = CASES / f"{program}.d"
    succeed(LDC, f"--mode={mode}", "-g", level, CASES / "cases.d", path, "-of=run")
    for name, (bugs, allocating) in cases_in(path).items():
        assert_clean("./run", name, REDZONE_OPTIONS=EVERY_BLOCK)
        if not bugs:
            continue
        findings = findings_of_case(name, mode)
        found = {
            (finding["error"], line_in(path, side["stack"]))
            for finding in findings
            for side in (finding, finding.get("previous", finding))
        }
        assert found == bugs, name
        if allocating:
            assert [findings[0]["region"]["allocated"]["line"]] == allocating, name

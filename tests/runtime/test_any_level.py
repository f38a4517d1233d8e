"""Realtime and type mode give each of their programs one verdict at every level."""

import pytest
from support import TESTS, assert_clean, at_one_level, findings_in, run
from support.corpus import OURS, Case

MODES = {"realtime": ("realtime", 43), "aliasing": ("type", 44)}
CASES = [
    Case(path, level)
    for folder in MODES
    for path in sorted((TESTS / folder).glob("*.c*"))
    for level in ("-O0", "-O1", "-O2")
]


@pytest.mark.parametrize("case", [case for case in CASES if case.kinds], ids=str)
@at_one_level
@pytest.mark.thinned(2)
def test_bug_is_found_at_its_line(case):
    mode, status = MODES[case.path.parent.name]
    program = case.build(OURS, f"--mode={mode}")
    for arguments in case.runs:
        done = run(program, *arguments, REDZONE_FORMAT="json")
        findings = findings_in(done.stderr)
        assert [finding["error"] for finding in findings] == [*case.kinds], (arguments, done)
        location = findings[0]["location"]
        assert location["file"] == str(case.path)
        assert location["line"] in case.bug_lines(arguments), arguments
        assert done.returncode == status


@pytest.mark.parametrize("case", CASES, ids=str)
@at_one_level
@pytest.mark.one_in(2)
@pytest.mark.thinned(2)
def test_valid_program_is_clean(case):
    program = case.build(OURS, f"--mode={MODES[case.path.parent.name][0]}", "-DFIXED")
    for arguments in case.runs:
        assert_clean(program, *arguments)

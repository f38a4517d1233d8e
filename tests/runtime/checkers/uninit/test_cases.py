"""Each program of tests/uninit gets its verdict, and the corpus's valid programs are clean."""

import pytest
from support import TESTS, at_one_level
from support.corpus import CASES, Case, assert_bug_is_found, assert_twin_is_clean
from uninit_proof import BUILDS, statuses, verdicts

OWN = [Case(p, level) for p in sorted((TESTS / "uninit").glob("*.c*")) for level in ("-O0", "-O2")]
WITH_TWINS = [case for case in OWN if not case.kinds or "TWIN" in case.path.read_text()]
in_each_mode = pytest.mark.parametrize("mode", ["--mode=uninit", "--mode=address+uninit"])
in_one_build = pytest.mark.one_of(r"address\+|-O\d")


@in_each_mode
@pytest.mark.parametrize("case", [case for case in OWN if case.kinds], ids=str)
@in_one_build
def test_use_is_found_at_its_line(case, mode):
    assert_bug_is_found(case, mode)


@in_each_mode
@pytest.mark.parametrize("case", WITH_TWINS, ids=str)
@in_one_build
@pytest.mark.thinned(2)
def test_valid_program_is_clean(case, mode):
    assert_twin_is_clean(case, mode)


@pytest.mark.parametrize("case", [c for c in CASES if "--strict" not in c.header("flags")], ids=str)
@at_one_level
@pytest.mark.one_in(16)
@pytest.mark.thinned(12)
def test_corpus_gets_the_verdicts_of_address_mode(case):
    assert_twin_is_clean(case, "--mode=address+uninit")
    if case.kinds and not case.header("unset first"):
        assert_bug_is_found(case, "--mode=address+uninit")


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.one_of(r"\[.*")
def test_generated_programs_get_their_verdicts(build):
    outcomes = verdicts(statuses(range(150), {build: BUILDS[build]})[build])
    assert not outcomes["wrong"]
    assert len(outcomes["found"]) >= 19 * len(outcomes["missed"])
    assert len(outcomes["found"]) > 50

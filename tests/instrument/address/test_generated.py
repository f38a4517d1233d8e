"""A quick slice of what `python tests/proof.py 5000` runs."""

import pytest
from proof import ASAN_MISS, disagreements


@pytest.mark.parametrize("first", [0, 100])
@pytest.mark.one_of(r"\d")
def test_generated_programs_get_their_verdicts(first):
    assert set(disagreements(range(first, first + 100))) <= {ASAN_MISS}


def test_a_load_that_lost_its_line_takes_that_of_its_use():
    assert set(disagreements([4467, 4787])) <= {ASAN_MISS}

"""Pruning turns each .ll file of this folder into the .out file beside it."""

from support import TESTS
from support.ir import assert_output, each_input

from redzone.prune import CLEAN_UPS, prune


def prune_and_clean_up(module, policy="sound"):
    prune(module, policy)
    module.verify()
    module.run_passes(CLEAN_UPS[policy])


@each_input(TESTS / "prune")
def test_output(path, pytestconfig):
    regenerates = pytestconfig.getoption("regenerate")
    assert_output(path, {"prune": prune_and_clean_up}, regenerates=regenerates)

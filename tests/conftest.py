"""The options of a test run, its environment, and the sample that it takes."""

import os
import random
import re

import pytest

from redzone import modes
from redzone.toolchain import runtime
from redzone.toolchain.find import find_toolchain

pytest.register_assert_rewrite("support")

WOULD_INTERFERE = re.compile(r"REDZONE_(?!(CLANG|CACHE|LDC)$)|\w+SAN_|SCUDO_|QEMU_|NO_COLOR")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run every variant of every test")
    parser.addoption("--thin", action="store_true", help="with --full, sample the dearest lists")
    parser.addoption("--seed", type=int, help="take the same sample as an earlier run")
    parser.addoption("--regenerate", action="store_true", help="rewrite the expected IR")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: runs only with --full")
    config.addinivalue_line(
        "markers", "one_of(pattern): without --full, one of the cases that differ only in this runs"
    )
    config.addinivalue_line("markers", "one_in(n): without --full, about one case in n runs")
    config.addinivalue_line("markers", "thinned(n): with --full --thin, about one case in n runs")
    if hasattr(config, "workerinput"):
        config.option.seed = config.workerinput["seed"]
    elif config.option.seed is None:
        config.option.seed = random.randrange(10_000)
    for name in [*filter(WOULD_INTERFERE.match, os.environ)]:
        del os.environ[name]
    os.environ["REDZONE_DEBUG"] = "verify"
    # Once, rather than in every worker under a test's time limit.
    runtime.program_inputs(find_toolchain(), modes.ADDRESS)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    """Each of xdist's workers must collect the same sample."""
    node.workerinput["seed"] = node.config.option.seed


def is_sampled(config):
    names_tests = config.option.keyword or any("::" in argument for argument in config.args)
    is_whole = config.option.full and not config.option.thin
    return not (is_whole or names_tests or config.getoption("lf", False))


def pytest_terminal_summary(terminalreporter, config):
    if is_sampled(config):
        terminalreporter.line(f"This was a sample. --seed={config.option.seed} repeats it.")


def pytest_collection_modifyitems(config, items):
    if not is_sampled(config):
        return
    is_full = config.option.full
    variants = {}
    for item in items:
        if is_full or not item.get_closest_marker("full"):
            marker = not is_full and item.get_closest_marker("one_of")
            name = re.sub(marker.args[0], "", item.nodeid) if marker else item.nodeid
            variants.setdefault(name, []).append(item)
    kept = set()
    for name, cases in variants.items():
        # Consecutive seeds give each name its turn, and each of its turns to the next variant.
        marker = cases[0].get_closest_marker("thinned" if is_full else "one_in")
        position = random.Random(name).getrandbits(32) + config.option.seed
        turn, wait = divmod(position, marker.args[0] if marker else 1)
        if not wait:
            kept.add(cases[turn % len(cases)])
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    items[:] = [item for item in items if item in kept]


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

"""The suite's options and fixtures, and its choice of the cases that a quick run samples."""

import os
import re
import zlib

import pytest

from redzone import modes
from redzone.toolchain import runtime
from redzone.toolchain.find import find_toolchain

pytest.register_assert_rewrite("support")

WOULD_INTERFERE = re.compile(r"REDZONE_(?!(CLANG|CACHE|LDC)$)|\w+SAN_|SCUDO_|QEMU_|NO_COLOR")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run every variant of every test")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: runs only with --full")
    config.addinivalue_line(
        "markers", "one_of(pattern): without --full, one of the cases that differ only in this runs"
    )
    config.addinivalue_line("markers", "one_in(n): without --full, about one case in n runs")
    for name in [*filter(WOULD_INTERFERE.match, os.environ)]:
        del os.environ[name]
    os.environ["REDZONE_DEBUG"] = "verify"
    # Once, rather than in every worker under a test's time limit.
    runtime.program_inputs(find_toolchain(), modes.ADDRESS)


def is_in_sample(item):
    marker = item.get_closest_marker("one_in")
    return not marker or zlib.adler32(item.nodeid.encode()) % marker.args[0] == 0


def pytest_collection_modifyitems(config, items):
    if config.getoption("full") or config.getoption("keyword"):
        return
    variants = {}
    for item in items:
        if not item.get_closest_marker("full"):
            marker = item.get_closest_marker("one_of")
            name = re.sub(marker.args[0], "", item.nodeid) if marker else item.nodeid
            variants.setdefault(name, []).append(item)
    kept = {cases[zlib.crc32(name.encode()) % len(cases)] for name, cases in variants.items()}
    kept = {item for item in kept if is_in_sample(item)}
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    items[:] = [item for item in items if item in kept]


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

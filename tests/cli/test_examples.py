"""Each example shows the kind of finding that it says it does."""

import re

import pytest
from support import REDZONE, ROOT, assert_clean, only_finding

from redzone.driver.arguments import parse
from redzone.toolchain.find import find_toolchain

EXAMPLES = ROOT / "examples"
BUGGY = sorted(path for path in EXAMPLES.glob("*.c*") if path.stem != "valid")


def test_the_valid_one_is_clean():
    assert assert_clean(REDZONE, "run", EXAMPLES / "valid.c").stdout == "9\n"


@pytest.mark.parametrize("path", BUGGY, ids=lambda path: path.name)
@pytest.mark.one_in(2)
def test_bug_is_found(path):
    notes = dict(re.findall(r"^// (\w+): (.*)", path.read_text(), re.MULTILINE))
    flags = notes.get("flags", "").split()
    if find_toolchain().version < parse(flags).mode.oldest_clang:
        pytest.skip("this clang is too old for the mode")
    finding = only_finding(REDZONE, "run", *flags, path, REDZONE_OPTIONS=notes.get("options"))
    assert (finding["error"], finding["location"]["file"]) == (notes["finds"], str(path))

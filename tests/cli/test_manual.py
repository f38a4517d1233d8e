"""The README and the tutorial do what they show, and no page has a dead link."""

import os
import re
import shutil

import pytest
from support import BIN, ROOT, need, run

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
SET_UP = ("pip install", "./scripts/test")  # test_installation.py has the first

# Part of each command, with its status and some of what it prints.
EXPECTED = {
    "run examples/heap_overflow.c": (134, "heap-buffer-overflow"),
    "valid.c": (0, "9"),
    "--strict": (134, "intra-object-overflow"),
    "make -C": (2, "greet.c:7"),
    "test examples/suite": (1, "data race"),
    "redzone build": (0, ""),
    "./squares": (1, "9"),
    "findings.html": (1, ""),
    "-o known.json": (1, ""),
    "--baseline": (0, "0 new finding(s), and 1 in the baseline"),
}


def without_addresses(text):
    return re.sub(r"0x[0-9a-f]+", "", text)


@pytest.mark.parametrize("name", ["README.md", "docs/tutorial.md"])
@pytest.mark.one_of(r"\[.*")
def test_commands_do_what_the_page_shows(name):
    need("make"), need("cmake")
    shutil.copytree(ROOT / "examples", "examples", ignore=shutil.ignore_patterns(".redzone"))
    prose, report, rest = (ROOT / name).read_text().split("```\n")
    printed = ""
    for command in re.findall(r"^    (\S.*)", prose + rest, re.MULTILINE):
        if not command.startswith(SET_UP):
            ((status, words),) = (outcome for part, outcome in EXPECTED.items() if part in command)
            command = command.removeprefix("./scripts/")
            done = run("bash", "-c", command, PATH=f"{BIN}:{os.environ['PATH']}")
            assert done.returncode == status, (command, done.stderr)
            assert words in done.stdout + done.stderr, command
            printed += done.stderr
    assert without_addresses(report) in without_addresses(printed)


def links_in(page):
    return re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text())


@pytest.mark.parametrize("page", [*filter(links_in, PAGES)], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in links_in(page):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in (re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles)

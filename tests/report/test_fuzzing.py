"""Damaged input gets an answer or a RedzoneError from every parser of ours, and nothing else.

FUZZ_FACTOR=20 tries that many times more cases.
"""

import contextlib
import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import CLANG, ROOT, SEVERAL, build, run, succeed, write

from redzone.driver import arguments, ignore
from redzone.driver.d.arguments import sort_words
from redzone.errors import RedzoneError
from redzone.instrument.source import d_name
from redzone.report import formats
from redzone.report.collect import collect
from redzone.report.formats.json_results import is_results_file, read_results
from redzone.report.logs import Logs
from redzone.report.symbols import Symbolizer
from redzone.runner.settings import read_settings

SAVED = ROOT / "tests" / "saved"
HOSTILE = [
    "",
    "\0",
    "\r\n",
    "\x1b[2J",
    "\udcff",
    "\ufeff",
    "9" * 5000,
    "-1",
    *"*?[]{}()\\\"'=:#@,^$ \n",
]
ANY_JSON = st.sampled_from([
    None, True, -1, 0, 2**70, 1e999, "", "0x", "-0x1", "0x" + "f" * 300, "\0", "\ud800", "/",
    [], [[]], [1], [{}], {}, {"id": "x"},
])  # fmt: skip


def fuzzing(examples):
    return settings(
        max_examples=examples * int(os.environ.get("FUZZ_FACTOR", "1")),
        derandomize=True, deadline=None, database=None,
        suppress_health_check=list(HealthCheck),
    )  # fmt: skip


@st.composite
def damaged(draw, text):
    """With some of its words dropped, repeated or replaced."""
    words = re.findall(r"\w+|\W", text)
    for _ in range(draw(st.integers(1, 6))):
        at, length = draw(st.integers(0, len(words))), draw(st.integers(0, 8))
        words[at : at + length] = draw(st.lists(st.sampled_from([*HOSTILE, *words]), max_size=3))
    return "".join(words)


@st.composite
def with_wrong_values(draw, value):
    """JSON in which a few values have been replaced."""
    value = json.loads(json.dumps(value))
    for _ in range(draw(st.integers(1, 2))):
        places, pending = [], [value]
        for node in pending:
            keys = node if isinstance(node, dict) else range(len(node))
            places += ((node, key) for key in keys)
            pending += (node[key] for key in keys if isinstance(node[key], dict | list))
        node, key = draw(st.sampled_from(places))
        node[key] = json.loads(json.dumps(draw(ANY_JSON)))
    return json.dumps(value)


def saved(text):
    Path("input").write_text(text, errors="surrogateescape")
    return Path("input")


def answers():
    return contextlib.suppress(RedzoneError)


def render_log(text):
    path = saved(text)
    with answers():
        results = read_results(path) if is_results_file(path) else None
        findings = [*collect(Logs(), [path], Symbolizer(lambda: None)).values()]
        for name in ("text", "asan", "json", "sarif", "html", *["junit"] * bool(results)):
            assert b"\x1b" not in formats.render(findings, name, results)


@pytest.mark.parametrize("name", ["record-1.raw", "schema-1.json", "results-1.json"])
@fuzzing(50)
@given(data=st.data())
def test_values_in_findings(name, data):
    text = (SAVED / name).read_text()
    lines = [text] if "results" in name else [n for n in text.splitlines() if n.startswith("{")]
    render_log(data.draw(with_wrong_values(json.loads(data.draw(st.sampled_from(lines))))))


@pytest.mark.parametrize("name", ["record-1.raw", "schema-1.sarif"])
@fuzzing(30)
@given(data=st.data())
def test_text_of_logs(name, data):
    render_log(data.draw(damaged((SAVED / name).read_text())))


@pytest.mark.parametrize("sanitizer", ["address", "undefined"])
def test_clangs_reports(sanitizer):
    source = write("main.c", SEVERAL.replace("lost = 0;", "lost = 0; fill(0, 2147483647);"))
    succeed(*CLANG, "-g", f"-fsanitize={sanitizer}", source, "-o", "stock")
    report = run("./stock").stderr.partition("Shadow bytes")[0]
    assert "SUMMARY" in report

    @fuzzing(50)
    @given(damaged(report))
    def check(text):
        render_log(text)

    check()


@fuzzing(300)
@given(
    damaged("leak:^a*b$ # why\nrace:x\n[address|thread]\nfun:a::b\nsrc:{a,b}/[x]*=init\nglobal:g")
)
def test_rules(text):
    with answers():
        (listed,) = ignore.read_lists([saved("[" + text.partition("[")[2])])
        assert ignore.for_clang(listed, "a.c").count("\n") >= len(listed.rules)
        ignore.covers_d_symbol([listed], "address", "fun", "_D1a1bFZv", "a.d")


@fuzzing(300)
@given(
    damaged("--mode race --policy=sound -fsanitize=address,undefined @input -target x -of a -run b")
)
def test_command_lines(text):
    words = text.replace("\0", "").split(" ")  # which no argument can hold
    saved(text)
    with answers():
        request = arguments.parse(words, opens_every_file=True)
        assert request.mode.name
        sort_words(request.clang_arguments)


@fuzzing(200)
@given(
    damaged('[test]\nmodes = ["all"]\njobs = 2\ntimeout = 1.5\nflags = "-O1"\nbuild_dir = "~/b"')
)
def test_settings(text):
    saved(text).rename("redzone.toml")
    with answers():
        read = read_settings(Path())
        read.check()
        assert read.modes()


@fuzzing(300)
@given(st.text("0123456789QTUabzAZ_", max_size=20))
def test_d_symbols(rest):
    assert d_name(f"_D{rest}")


def test_suppression_files():
    program = build(
        "void *malloc(unsigned long), *volatile p; int main(void) { p = malloc(1), p = 0; }"
    )

    @fuzzing(50)
    @given(damaged("leak:^m*n$ # why\nrace:x\n shift : a*b\r\ninterceptor_name:c"))
    def check(text):
        done = run(program, REDZONE_SUPPRESSIONS=saved(text), REDZONE_CHECK_RULES=1)
        assert done.returncode in (0, 1) or (done.returncode, done.stderr[:9]) == (125, "redzone: ")

    check()


def test_options_of_the_runtime():
    program = build("int main(void) {}")

    @fuzzing(200)
    @given(
        damaged("halt_on_error=0:exitcode='7',log_path=\"a b\" mte_mode=sync suppressions=main.c")
    )
    def check(text):
        done = run(program, REDZONE_OPTIONS=text.replace("\0", ""))
        assert (done.returncode, done.stderr[:9]) in ((0, ""), (125, "redzone: "))

    check()

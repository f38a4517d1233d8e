"""Pruning takes effect, and keeps the first report."""

import json
import re
from pathlib import Path

import prune_proof
import pytest
from support import (
    CLANG,
    REDZONE,
    TESTS,
    assert_refused,
    at_one_level,
    findings_of,
    run,
    succeed,
    write,
)
from support.corpus import BUGGY

CASES = sorted((TESTS / "pruning").iterdir())
OUTLINED = "-fsanitize-address-outline-instrumentation"
PRELUDE = """
    #include <stdlib.h>
    #include <string.h>
    struct item { long a, b; int v[4], last; };
    void opaque(void);
    long f(struct item *p, long *q, int i, int j) { %s }
"""


def instrumented(body, sanitizer, *flags):
    source = write("f.c", PRELUDE % body)
    succeed(*CLANG, f"-fsanitize={sanitizer}", "-g", "-w", *flags, "-S", "-emit-llvm", source)
    return Path("f.ll")


def pruned(source, *flags):
    done = succeed(REDZONE, "prune", source, "-o", "out.ll", "--json", "--explain", *flags)
    return json.loads(done.stdout)


def actions(source, *flags):
    return " ".join(sorted(check["action"] for check in pruned(source, *flags)["checks"]))


@pytest.mark.parametrize("level", prune_proof.LEVELS)
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.name)
@at_one_level
def test_bug_that_desan_ignores_is_kept(path, level):
    text = path.read_text()
    mode, kind = re.match(r"// mode: (\S+) +expect: (\S+)", text).groups()
    first = findings_of(REDZONE, "run", "--mode", mode, level, path)[0]
    assert first["error"] == kind
    assert text.splitlines()[first["location"]["line"] - 1].endswith("// BUG")


def test_desan_loses_a_bug_and_says_that_it_may():
    path = CASES[0].with_name("read_after_free.c")
    done = run(REDZONE, "run", "--mode=clang-asan", "--policy", "desan", "-O2", path)
    assert done.returncode == 0 and "lossy" in done.stderr


@pytest.mark.parametrize("flags", ["-O0", "-O2"])
@pytest.mark.parametrize("sanitizer", prune_proof.MODES)
@pytest.mark.one_in(2)
def test_generated_programs_keep_their_first_report(sanitizer, flags):
    counts = prune_proof.generated(sanitizer, flags, range(40), ["sound"])
    assert counts.keys() == {"programs", "reports"} and 5 < counts["reports"] < 40


@pytest.mark.parametrize(
    ("sanitizer", "flags"),
    [
        ("address", "-fsanitize-recover=address"),
        ("address", OUTLINED),
        ("undefined", "-fno-sanitize-recover=all"),
        ("undefined", "-fsanitize-trap=undefined"),
        ("memory", "-fsanitize-recover=memory -fsanitize-memory-track-origins"),
        ("memory", "-mllvm -msan-instrumentation-with-call-threshold=0"),
    ],
)
@pytest.mark.one_in(3)
def test_other_forms_of_check_do_too(sanitizer, flags):
    counts = prune_proof.generated(sanitizer, "-O1", range(40, 70), ["sound"], flags.split())
    assert counts.keys() == {"programs", "reports"} and counts["reports"]


@pytest.mark.parametrize("case", [c for c in BUGGY if str(c).startswith("optimiser")], ids=str)
@at_one_level
@pytest.mark.one_in(3)
@pytest.mark.thinned(2)
def test_corpus_keeps_its_first_report(case):
    assert prune_proof.from_corpus(case, ["sound"]).keys() <= {"programs", "reports"}


REPEAT = "long x = p->a; if (i) { *q = 1; %s x += p->a; } return x;"


@pytest.mark.parametrize(
    ("sanitizer", "flags", "body", "expected"),
    [
        ("address", "-O2", REPEAT % "", "kept kept removed"),
        ("address", "-O0", REPEAT % "", "kept kept removed"),
        ("address", "-O2 -fsanitize-recover=all", REPEAT % "", "kept kept removed"),
        ("address", "-O2 -mllvm -asan-force-experiment=1", REPEAT % "", "kept kept removed"),
        ("address", f"-O2 {OUTLINED}", REPEAT % "", "kept kept removed"),
        ("address", "-O2", REPEAT % "opaque();", "kept kept kept"),
        ("address", "-O2", REPEAT % "__atomic_thread_fence(5);", "kept kept kept"),
        ("address", "-O2", "return p->a * p->b;", "merged merged"),
        ("address", "-O1", "while (i--) q[i] ^= p->a; return 0;", "kept kept"),
        ("address", "-O2", "memcpy(q, p, 24); return 0;", "inlined"),
        ("alignment", "-O0", "return p->b;", "kept removed"),
        ("alignment", "-O2", "*q = 0; opaque(); return q[i];", "kept removed"),
        ("alignment", "-O2", "*q = 0; return *(long *)((int *)q + i);", "kept kept"),
        ("bounds", "-O0", "return p->v[i] + p->v[j] + p->v[i];", "kept kept removed"),
        ("bounds", "-O0", "long x = p->v[i]; i = j; return x + p->v[i];", "kept kept"),
        ("bounds", "-O0", "return (j ? p->v[i] : 0) + p->v[i];", "kept kept"),
        ("bounds", "-O0 -fsanitize-trap=all", "return p->v[i] + p->v[i];", "kept removed"),
    ],
)  # fmt: skip
def test_what_becomes_of_checks(sanitizer, flags, body, expected):
    assert actions(instrumented(body, sanitizer, *flags.split())) == expected


def test_a_removed_check_takes_its_own_instructions_and_no_others():
    source = instrumented(REPEAT % "", "address", "-O0")
    pruned(source, "--post-passes", "")
    before, after = source.read_text(), Path("out.ll").read_text()
    for part in ("call void @__asan_report_load8", "lshr i64", "load i8"):
        assert after.count(part) == before.count(part) - 1
    assert after.count("load i64") == before.count("load i64")


def test_checks_that_may_stay_silent_imply_nothing():
    source = write(
        "f.cpp", "struct A { virtual void f(); int x; }; int g(A *a) { return a->x + a->x; }"
    )
    succeed(*CLANG, "-fsanitize=null,vptr", "-S", "-emit-llvm", source)
    checks = pruned("f.ll")["checks"]
    assert [check["action"] for check in checks if "dynamic" in check["check"]] == ["kept"] * 2


def test_counts_by_sanitizer_and_class():
    body = "*q = p->a; opaque(); memset(q, 0, i); return p->a / j;"
    counts = pruned(instrumented(body, "address,integer-divide-by-zero", "-O1"))
    classes = counts["sanitizers"]["asan"]["classes"]
    assert [(c["all"], c["core"]) for c in classes.values()] == [(2, 2), (2, 1), (0, 0)]
    assert (counts["all"], counts["core"], counts["sanitizers"]["ubsan"]["all"]) == (5, 4, 1)


def test_msan_transfers_are_counted_and_stay():
    flags = "-O0", "-fno-sanitize-memory-param-retval"
    checks = pruned(instrumented("return p->a ? j : 0;", "memory", *flags))["checks"]
    fates = {(check["check"], check["action"]) for check in checks if "tls" in check["check"]}
    assert fates == {("__msan_param_tls", "kept"), ("__msan_retval_tls", "kept")}


def test_desan_follows_its_paper():
    steps = ["long x = p->a", "x += p->b", "p->a = x", "x = p->b", "x += p->a", "return x + *q;"]
    body = "; opaque(); ".join(steps)
    counts = pruned(instrumented(body, "address", "-O1"), "--policy", "DESAN ")
    fates = [f"{check['class']} {check['action']}" for check in counts["checks"]]
    assert fates[:5] == ["READ kept", "READ removed", "WRITE kept", "READ kept", "READ removed"]
    assert (fates[5:], counts["lossy"]) == (["READ kept"], True)


def test_text_and_graph():
    source = instrumented(REPEAT % "", "address", "-O2", "-fno-discard-value-names")
    source.write_bytes(
        source.read_bytes().replace(b"@f(", b'@"f\\22\\1B"(').replace(b"\n", b"\r\n")
    )
    shown = succeed(
        REDZONE, "prune", source, "-o", "out.bc", "--explain", "--graph", "g.dot"
    ).stdout
    assert re.search(r'f\.c:5:\d+ in f"\\x1b: removed READ of p .*: every path has', shown)
    assert re.search(r"^total +3 +3 +1 ", shown, re.MULTILINE)
    graph = Path("g.dot").read_text()
    assert (graph.count("subgraph"), graph.count("->"), graph.count("dashed")) == (2, 1, 1)
    assert r'"p in f\"\\x1b (asan)"' in graph
    assert pruned("out.bc")["removed"] == 0


@pytest.mark.parametrize(
    ("contents", "flags", "words"),
    [
        (b"define void @f( {", [], "cannot read"),
        (b"BC\xc0\xde" + bytes(40), [], "cannot read"),
        (b"define void @f() {\n  ret void\n}", [], "no checks"),
        (b"declare void @__asan_init()", ["--post-passes=nonsense"], "nonsense"),
        (b"declare void @__asan_init()", ["--policy=none"], "desan (lossy)"),
    ],
)
def test_bad_input_leaves_the_output_alone(contents, flags, words):
    Path("in.ll").write_bytes(contents)
    write("out.ll", "as it was")
    assert_refused(run(REDZONE, "prune", "in.ll", "-o", "out.ll", *flags), words)
    assert Path("out.ll").read_text() == "as it was"


def test_ir_of_a_newer_llvm():
    done = run(REDZONE, "prune", write("in.ll", "define void @f() nextyear {"), "-o", "out.ll")
    assert done.returncode == 1 and "newer than" in done.stderr and not Path("out.ll").exists()

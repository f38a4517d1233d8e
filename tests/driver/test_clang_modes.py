"""Modes clang-asan, ubsan and msan: clang's runtimes, with our driver and our reports."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    CC,
    CLANG,
    LEAKS,
    OVERFLOW,
    REDZONE,
    ROOT,
    SEVERAL,
    TWO_FAULTS,
    assert_clean,
    assert_overflows,
    assert_refused,
    build,
    findings_in,
    findings_of,
    kinds_of,
    only_finding,
    run,
    succeed,
    write,
)

from redzone.report import clang
from redzone.report.formats import FORMATS, render

UNINITIALISED = """
    #include <stdlib.h>
    int main(void) {
      int *flag = malloc(4);
      if (*flag) return 3;
    }
"""
EXAMPLES = [
    "heap_overflow.c", "stack_overflow.c", "global_overflow.c", "use_after_free.c", "leak.c",
    "use_after_scope.c", "double_free.c", "invalid_free.c", "overlapping_copy.c", "null_pointer.c",
    "mismatched_delete.cpp",
]  # fmt: skip


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.one_in(3)
def test_report_says_what_address_modes_does(name):
    def facts(mode):
        finding = only_finding(REDZONE, "run", f"--mode={mode}", ROOT / "examples" / name)
        region = finding.get("region", {})
        allocated = region.get("allocated", {}).get("line")
        return finding["error"], finding["location"]["line"], region.get("size"), allocated

    theirs, ours = facts("clang-asan"), facts("address")
    assert theirs[:2] == ours[:2]
    assert theirs[2:] == ours[2:] or name in ("overlapping_copy.c", "invalid_free.c")


@pytest.mark.parametrize(
    ("flag", "text", "start", "clangs_variable"),
    [
        ("--mode=clang-asan", OVERFLOW, "heap-buffer-overflow", "ASAN_OPTIONS"),
        ("-fsanitize=undefined", TWO_FAULTS, "undefined-behavior", "UBSAN_OPTIONS"),
        ("-fsanitize=memory", UNINITIALISED, "use-of-uninitialized-value", "MSAN_OPTIONS"),
    ],
    ids=["clang-asan", "ubsan", "msan"],
)
@pytest.mark.one_of(r"\[.*")
def test_link_infers_the_mode_and_every_format_works(flag, text, start, clangs_variable):
    succeed(CC, "-g", flag, "-c", write("main.c", text))
    succeed("ar", "rc", "libmain.a", "main.o")
    succeed(CC, "-L.", "-lmain")
    done = run("./a.out")
    assert done.returncode == 1 and done.stderr.startswith(f"==redzone ERROR: {start}\n")
    assert "==ERROR" not in done.stderr and "Shadow" not in done.stderr
    (sarif,) = json.loads(run("./a.out", REDZONE_FORMAT="sarif").stderr)["runs"]
    assert sarif["results"][0]["ruleId"] == start
    assert "Sanitizer: " in run("./a.out", REDZONE_FORMAT="asan").stderr
    for variable in ("REDZONE_OPTIONS", clangs_variable):
        logs = {variable: f"log_path={variable}/log"}
        Path(variable).mkdir()
        assert (run("./a.out", **logs).returncode, run("./a.out", **logs).stderr) == (1, "")
        first = findings_in(run(REDZONE, "report", variable, "--format=json").stdout)[0]
        assert (first["error"], first["occurrences"]) == (start, 2)


def test_modes_do_not_mix_but_ubsan_goes_with_any():
    for mode in ("address", "msan", "ubsan"):
        succeed(CC, f"--mode={mode}", "-c", write(f"{mode}.c", f"int {mode};"))
    succeed(CC, "-g", "-c", write("main.c", OVERFLOW))
    assert_refused(run(CC, "main.o", "msan.o"), "main.o", "address", "msan.o")
    assert_refused(run(CC, "--mode=clang-asan", "main.o"), "main.o", "clang-asan")
    for words in (["main.o", "-fsanitize=undefined"], ["-g", "main.c"]):
        succeed(CC, *words, "ubsan.o")
        assert assert_overflows("./a.out")["mode"] == "address"


def test_only_the_named_checks_of_ubsan_are_made():
    assert only_finding(build(TWO_FAULTS, "-fsanitize=shift"))["check"] == "shift-exponent"


def test_options_reach_clangs_runtime():
    program = build(TWO_FAULTS, "--mode=ubsan")
    assert len(findings_of(program)) == 2
    assert len(findings_of(program, REDZONE_OPTIONS="halt_on_error=1:verbosity=0")) == 1
    assert len(findings_of(program, UBSAN_OPTIONS="print_summary=0")) == 2
    assert run(program, REDZONE_OPTIONS="exitcode=9").returncode == 9
    assert_clean(program, REDZONE_SUPPRESSIONS=write("rules", "undefined:main.c"))
    recovering = build(SEVERAL, "--mode=clang-asan", "-fsanitize-recover=address")
    assert len(findings_of(recovering, REDZONE_OPTIONS="halt_on_error=0")) == 3


def test_suppressed_leaks():
    program = build(
        LEAKS.replace("outermost(); }", "outermost(); return 5; }"), "--mode=clang-asan"
    )
    rules = write("rules", "leak:lose_one # known")
    assert 7 not in [
        finding["size"] for finding in findings_of(program, REDZONE_SUPPRESSIONS=rules)
    ]
    done = run(program, REDZONE_OPTIONS=f"suppressions={write('rules', 'leak:main')}")
    assert (done.returncode, done.stderr) == (5, "")


def test_a_child_reports_for_itself():
    forking = "#include <unistd.h>\n#include <sys/wait.h>\n" + TWO_FAULTS.replace(
        "add(); add();", "if (!fork()) add(), _exit(0); int s; wait(&s); return WEXITSTATUS(s) + 4;"
    )
    done = run(build(forking, "--mode=ubsan"), REDZONE_FORMAT="json")
    assert (done.returncode, kinds_of(findings_in(done.stderr))) == (5, ["undefined-behavior"])
    assert sorted(path.name for path in Path().iterdir()) == ["main", "main.c"]


def test_quick_exit_does_not_hide_a_finding():
    text = "#include <stdlib.h>\n" + TWO_FAULTS.replace("add(); add();", "add(); quick_exit(0);")
    done = run(build(text, "--mode=ubsan"), REDZONE_FORMAT="json")
    assert (done.returncode, kinds_of(findings_in(done.stderr))) == (1, ["undefined-behavior"])


def test_origins():
    flags = "-fsanitize=memory", "-fsanitize-memory-track-origins"
    (origin,) = only_finding(build(UNINITIALISED, *flags))["related"]
    assert ("heap allocation" in origin["title"], origin["stack"][0]["line"]) == (True, 3)


@pytest.mark.parametrize("options", ["symbolize=0", "color=always"])
def test_report_reads_a_stock_sanitizers_output(options):
    succeed(*CLANG, "-g", "-fsanitize=address", write("my dir/main.c", OVERFLOW))
    output = "the program's own\r\n" + run("./a.out", ASAN_OPTIONS=options).stderr
    (finding,) = findings_in(run(REDZONE, "report", "-", "--format=json", stdin=output).stdout)
    assert finding["location"]["file"] == str(Path("my dir/main.c").absolute())
    assert (finding["location"]["line"], finding["region"]["allocated"]["line"]) == (4, 3)


PIECES = [
    "==1==ERROR: AddressSanitizer: ", "WARNING: MemorySanitizer: ", "SEGV", ": runtime error: ",
    "\n", "\n    #0 0x1 ", "in ", "f(int) ", "/a b.c", ":3", "(/m+0x1f)", "SUMMARY: ", " ", "0x10",
    "\nREAD of size 1 at 0x10", "\n0x10 is located 0 bytes after 8-byte region [0x8", "freed by",
    "\nDirect leak of 1 byte(s) in 1 object(s)", "\nUninitialized value was",
]  # fmt: skip


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_can_be_read_and_shown(pieces):
    findings = clang.parse("".join(pieces).split("\n"))
    shown = {name: render(findings, name) for name in FORMATS if name not in ("html", "junit")}
    assert shown["json"].count(b"\n") == len(findings)


def test_tsans_other_findings_keep_their_names():
    lines = ["WARNING: ThreadSanitizer: thread leak (pid=7)", "SUMMARY: ThreadSanitizer"]
    assert [finding.kind for finding in clang.parse(lines)] == ["thread-leak"]


def test_fault_inside_glibc_is_placed_at_its_caller():
    (finding,) = clang.parse([
        "==7==ERROR: MemorySanitizer: SEGV on unknown address 0x7f00",
        "#0 0x7fb9 in __memcpy_evex string/../sysdeps/x86_64/multiarch/memmove.S:543",
        "#1 0x55c6 in __msan_memmove /src/compiler-rt/lib/msan/msan_interceptors.cpp:1775:28",
        "#2 0x55d0 in main /project/main.c:70:3",
    ])  # fmt: skip
    assert finding.location.function == "main"

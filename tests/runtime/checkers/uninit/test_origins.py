"""A report names the use and the origin, and the mode works with everything else."""

import json

import pytest
from support import (
    CC,
    CLANG,
    REDZONE,
    TESTS,
    assert_clean,
    assert_refused,
    at_one_level,
    build,
    findings_of,
    kinds_of,
    only_finding,
    run,
    succeed,
    write,
)
from support.corpus import OURS, Case

KIND = "use-of-uninitialized-value"
ORIGINS = """
    #include <stdlib.h>
    #include <string.h>
    struct point { int x, y, z; };
    volatile int sink;
    __attribute__((noinline)) void test(struct point *point) {
      if (point->y) sink = 1;
    }
    int main(int count, char **words) {
      struct point local, copy;
      struct point *block = malloc(sizeof *block);
      int first, second;
      if (count > 5) first = sink;
      if (count > 0) second = sink;
      switch (*words[1]) {
      case 'l': test(&local); break;
      case 'b': test(block); break;
      case 'c': memcpy(&copy, block, sizeof copy + sink), test(&copy); break;
      case 's': copy.y = local.z * 3 + 1, test(&copy); break;
      case 'r': if (second + first) sink = 1;
      }
      free(block);
    }
"""
BRANCH = """
    #include <stdlib.h>
    volatile int sink;
    void decide(int *flag) { if (*flag) sink = 1; }
    int main(void) { int *flag = malloc(4); decide(flag); free(flag); }
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("mode", ["uninit", "address+uninit"])
@pytest.mark.one_of(r"\[.*")
def test_origin_is_named(mode, level):
    program = build(ORIGINS, f"--mode={mode}", level)

    def origin(word):
        finding = only_finding(program, word)
        region = finding["region"]
        place = region.get("declared") or region["allocated"]
        return region.get("name"), place["line"], finding.get("offset")

    assert origin("local") == ("local", 9, 4)
    assert origin("block") == (None, 10, 4)
    assert origin("copy") == (None, 10, None)
    assert origin("sum") == ("local", 9, 8)
    assert origin("register") == ("first", 11, 0)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("variant", ["field", "tested"])
@at_one_level
def test_a_pointer_has_its_origin_too(variant, level):
    case = Case(TESTS / "uninit" / "pointers.c", level)
    finding = only_finding(case.build(OURS, "--mode=uninit"), variant)
    assert (finding["region"]["size"], finding["offset"]) == (16, 8)


def test_each_format_shows_it():
    program = build(BRANCH, "--mode=uninit")
    text = run(program).stderr
    assert "A branch depends on an uninitialised value" in text
    assert "offset 0 of a 4-byte heap block" in text
    assert f"WARNING: MemorySanitizer: {KIND}" in run(program, REDZONE_FORMAT="asan").stderr
    write("log.json", run(program, REDZONE_FORMAT="json").stderr)
    assert "A branch depends" in run(REDZONE, "report", "log.json").stdout
    sarif = json.loads(run(REDZONE, "report", "--format=sarif", "log.json").stdout)
    assert sarif["runs"][0]["results"][0]["ruleId"] == KIND
    write("again.json", run(program, REDZONE_FORMAT="json").stderr)
    succeed(REDZONE, "report", "--baseline=log.json", "again.json")


def test_a_rule_suppresses_it():
    program = build(BRANCH, "--mode=uninit")
    assert_clean(program, REDZONE_SUPPRESSIONS=write("rules", "uninit:decide"))
    assert only_finding(program, REDZONE_SUPPRESSIONS=write("rules", "uninit:other"))


def test_an_ignore_list_exempts_a_function():
    listed = write("list", "[memory]\nfun:decide\n")
    assert_clean(build(BRANCH, "--mode=address+uninit", f"-fsanitize-ignorelist={listed}"))


@pytest.mark.parametrize(
    "flags",
    [
        "-fsanitize=address,memory,undefined -fsanitize-memory-track-origins",
        "--mode=address+uninit+ubsan -O2",
        "--mode=address+uninit+ubsan -O2 -flto",
    ],
)
@pytest.mark.one_of(r"\[.*")
def test_one_program_finds_all_three_kinds(flags):
    source = """
        #include <stdlib.h>
        volatile int sink, most = 2147483647;
        int main(void) {
          volatile int *block = malloc(4);
          sink = most + 1;
          if (block[0]) sink = 1;
          block[1] = 0;
          free((void *)block);
        }
    """
    findings = findings_of(build(source, *flags.split()), MSAN_OPTIONS="halt_on_error=0")
    assert kinds_of(findings) == ["undefined-behavior", KIND, "heap-buffer-overflow"]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@at_one_level
def test_a_value_crosses_into_a_shared_library(level):
    library = write(
        "library.c", "volatile int sink;\nvoid decide(int flag) { if (flag) sink = 1; }"
    )
    succeed(
        CC,
        "--mode=uninit",
        level,
        "-g",
        "-shared",
        "-fPIC",
        "-Wl,--no-undefined",
        library,
        "-o",
        "library.so",
    )
    program = build(
        "void decide(int); int main(void) { int flag; decide(flag); }",
        "--mode=uninit",
        level,
        "./library.so",
    )
    finding = only_finding(program)
    assert (finding["location"]["function"], finding["region"]["name"]) == ("decide", "flag")


def test_objects_of_another_mode_are_refused():
    succeed(CC, "--mode=address+uninit", "-c", write("main.c", BRANCH))
    succeed(CC, "-c", write("other.c", "int other(int *p) { return *p; }"))
    assert_refused(run(CC, "main.o", "other.o"), "address+uninit", "one mode")


def test_libfuzzer_finds_it():
    source = """
        #include <stddef.h>
        volatile int sink;
        int LLVMFuzzerTestOneInput(const char *data, size_t size) {
          int length;
          if (size < 2 || data[0] != 'u') length = sink;
          if (length > 2) sink = 1;
          return 0;
        }
    """
    program = build(source, "-O1", "--mode=address+uninit", "-fsanitize=fuzzer")
    finding = only_finding(program, "-seed=1", "-runs=1000000")
    assert (finding["error"], finding["region"]["name"]) == (KIND, "length")


def test_msan_says_that_an_unchecked_library_may_be_the_cause():
    library = write("library.c", "void fill(int *to) { *to = 1; }")
    succeed(*CLANG, "-shared", "-fPIC", library, "-o", "libfill.so")
    source = "void fill(int *); int main(void) { int n; fill(&n); if (n) return 0; return 2; }"
    text = run(build(source, "--mode=msan", "./libfill.so")).stderr
    assert "links libfill.so" in text
    assert "Mode uninit" in text
    assert "Mode uninit" not in run(build(BRANCH, "--mode=msan")).stderr
    assert_clean(build(source, "--mode=uninit", "./libfill.so"))

"""Suppression files, ignore lists and attributes."""

import itertools
from pathlib import Path

import pytest
from support import (
    CC,
    LEAKS,
    OVERFLOW,
    REDZONE,
    assert_clean,
    assert_overflows,
    assert_refused,
    build,
    findings_of,
    only_finding,
    run,
    succeed,
    write,
)

# `adopt` gives the list that `make_list` leaks a block from another site.


def as_users_save_it(name, *rules):
    lines = ["# about the file", "", *(f"\t {rule}  # why" for rule in rules), " "]
    Path(name).write_bytes(("\ufeff" + "\r\n".join(lines)).encode())
    return name


def leaked_sizes(program, **variables):
    return sorted(finding["size"] for finding in findings_of(program, **variables))


@pytest.mark.parametrize(
    ("rule", "left"),
    [
        ("leak:lose_", [8, 9]),
        ("LEAK : outermost", [8, 9]),
        ("leak:make_list", [7]),
        ("leak:adopt", [7, 8]),
        ("leak:^l*_one$", [8, 9]),
        ("leak:^ose_one", [7, 8, 9]),
        ("leak:lose$", [7, 8, 9]),
        ("leak:ain.c", []),
        ("leak:/main$", []),
        ("race:lose_one", [7, 8, 9]),
    ],
    ids=itertools.count(),  # a rule in the test's folder name would match every file
)
def test_leak_rule(rule, left):
    assert leaked_sizes(build(LEAKS), REDZONE_SUPPRESSIONS=as_users_save_it("rules", rule)) == left


def test_every_source_of_rules_applies_and_the_run_then_passes():
    defaults = 'const char *__lsan_default_suppressions(void) { return "leak:make_list\\n"; }'
    program = build(LEAKS + defaults, name="bin/main.c")
    assert leaked_sizes(program) == [7]
    write("bin/beside", "leak:lose_one")
    assert_clean(program, LSAN_OPTIONS="suppressions=beside:print_suppressions=0")


def test_accesses_of_checked_code_are_never_suppressed():
    rules = write("rules", "leak:main\ninterceptor_via_fun:main")
    done = run(build(OVERFLOW), ASAN_OPTIONS=f"suppressions={rules}")
    assert "ERROR: heap-buffer-overflow" in done.stderr


def test_rules_for_the_accesses_of_libc():
    text = """
        #include <stdlib.h>
        #include <string.h>
        int measure(void) {
          char *text = strdup("text");
          free(text);
          return !strlen(text);
        }
    """
    succeed(CC, "-g", "-w", "-shared", "-fPIC", write("vendor.c", text), "-o", "libvendor.so")
    program = build("int measure(void); int main(void) { measure(); }", "./libvendor.so")
    for kind, pattern in (("name", "strlen"), ("via_fun", "^main$"), ("via_lib", "libvendor.so")):
        rules = f"deadlock:main\ncfi:main\ninterceptor_{kind}:"
        assert_clean(program, REDZONE_SUPPRESSIONS=write("rules", rules + pattern))
        assert findings_of(program, REDZONE_SUPPRESSIONS=write("rules", f"{rules}no_such"))


def test_rules_for_a_check_with_two_names():
    text = "volatile unsigned wide = -1; int main(void) { signed char c = wide; }"
    program = build(text, "-fsanitize=address,implicit-conversion")
    names = "implicit-signed-integer-truncation", "implicit-integer-sign-change"
    for kind in (*names, ",".join(names)):
        assert_clean(program, REDZONE_SUPPRESSIONS=write("rules", f"{kind}:main"))
    assert findings_of(program, REDZONE_SUPPRESSIONS=write("rules", "shift:main"))


@pytest.mark.parametrize("rule", ["lose_one", "leak:", "leek:lose_one", "use-after-free:main"])
def test_bad_rule(rule):
    variables = {"REDZONE_SUPPRESSIONS": as_users_save_it("rules", "leak:main", rule)}
    assert_refused(run(build(LEAKS), **variables), "rules:4", rule)
    assert_refused(run(REDZONE, "run", "main.c", **variables), "rules:4", rule, status=125)


def test_missing_suppression_file():
    done = run(build(OVERFLOW), "valid", LSAN_OPTIONS="suppressions=absent.supp")
    assert_refused(done, "LSAN_OPTIONS", "absent.supp", status=125)


LEGACY = """
    #include <stdlib.h>
    #include <redzone_rt.h>
    %s char *legacy(int at) {
      char *block = (char *)malloc(4);
      (void)((volatile char *)block)[at];
      return block;
    }
"""
USER = """
    #include <stdlib.h>
    char *legacy(int at);
    int main(int count, char **) {
      volatile char *block = legacy(4);
      block[2 + count] = 0;
      free((void *)block);
    }
"""


def assert_only_legacy_is_unchecked(*flags, attribute="", name="vendor/legacy.cpp"):
    program = build(USER, write(name, LEGACY % attribute), *flags, name="main.cpp")
    assert_clean(program)
    assert assert_overflows(program, "too far")["region"]["allocated"]["function"] == "legacy(int)"


@pytest.mark.parametrize(
    "rule",
    ["fun:legacy", "FUN: *lega*", "fun:_Z6legacyi", "src:vendor/*", "src:*/legacy.cpp",
     "[address]\nsrc:vendor/legacy.cpp"],
)  # fmt: skip
def test_ignore_list(rule, monkeypatch):
    assert_only_legacy_is_unchecked(f"-fsanitize-ignorelist={as_users_save_it('list', rule)}")
    monkeypatch.setenv("REDZONE_IGNORELIST", "list")
    assert_only_legacy_is_unchecked("-O2", "--strict")


@pytest.mark.parametrize("rule", ["fun:leg", "src:legacy.cpp", "[thread]\nfun:legacy"])
def test_rule_that_names_something_else(rule):
    flag = f"-fsanitize-ignorelist={write('list', rule)}"
    program = build(USER, write("vendor/legacy.cpp", LEGACY % ""), flag, name="main.cpp")
    assert assert_overflows(program)["location"]["function"] == "legacy(int)"


@pytest.mark.parametrize("level", ["-O0", "-O2 -flto"])
@pytest.mark.parametrize(
    "attribute", ["REDZONE_NO_INSTRUMENT", '[[clang::no_sanitize("address")]]']
)
def test_attribute(attribute, level):
    assert_only_legacy_is_unchecked(*level.split(), attribute=attribute)


def test_ignored_method_and_global():
    text = """
        namespace old { struct Reader { int past(int *p) const { return p[1]; } }; int table[2]; }
        int main(int count, char **) {
          int one = 0;
          volatile int sum = old::Reader().past(&one) + old::table[count + 1];
        }
    """
    flag = "-fsanitize-ignorelist=list"
    write("list", "fun:old::Reader::past")
    assert only_finding(build(text, flag, name="main.cpp"))["error"] == "global-buffer-overflow"
    write("list", "fun:old::Reader::past\nglobal:old::table")
    assert_clean(build(text, flag, name="main.cpp"))


def test_ignore_list_is_a_dependency():
    succeed(CC, "-MMD", "-c", write("a.c", ""), REDZONE_IGNORELIST=write("list", "").name)
    assert {*Path("a.d").read_text().split()} - {"\\"} == {
        "a.o:",
        "list",
        str(Path("a.c").absolute()),
    }


@pytest.mark.parametrize("rule", ["legacy", "func:legacy", "fun:[a", "[address", "fun:=init"])
def test_bad_line_in_an_ignore_list(rule):
    done = run(CC, write("a.c", OVERFLOW), REDZONE_IGNORELIST=as_users_save_it("list", rule))
    assert_refused(done, "list:3", rule)


def test_missing_ignore_list():
    assert_refused(run(CC, "-fsanitize-ignorelist=absent", write("a.c", OVERFLOW)), "absent")

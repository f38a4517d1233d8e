"""Which frames are the program's, and what a baseline may hide."""

import json
import os

import pytest
from support import REDZONE, build, findings_of, only_finding, run, write

STRINGS = """
    #include <new>
    #include <string>
    static std::string title, author;
    static void retitle() { title.append(200, '='); new (&title) std::string(); }
    static void sign() { author.append(200, '='); new (&author) std::string(); }
    int main(int count, char **) { count > 1 ? sign() : retitle(); }
"""
CHECKS = """
    #include <stdlib.h>
    static inline int are_equal(const int *a, const int *b) { return *a == *b; }
    int getpid(void);
    static inline int *make(void) { return malloc(4); }
"""
USES_CHECKS = """
    #include <checks.h>
    int main(int count, char **words) {
      int *number = make();
      free(number);
      if (count > 1 && *words[1])
        return are_equal(&count, number) + getpid();
      return are_equal(number, &count);
    }
"""


def save(name, findings):
    return write(name, "".join(json.dumps(finding) + "\n" for finding in findings))


def compare(findings, baseline):
    return run(REDZONE, "report", save("new", findings), "--baseline", save("old", baseline))


def as_first_release_saved(finding):
    del finding["fingerprint_version"]
    return finding


def test_stack_that_ends_in_a_library_hides_nothing():
    program = build(STRINGS, name="main.cpp")
    first, second = (
        findings_of(program, *words, REDZONE_OPTIONS="malloc_context_size=0")
        for words in ([], ["sign"])
    )
    done = compare(second, first)
    assert done.returncode == 1
    assert "1 finding(s) in the baseline have no frame of the program" in done.stderr


def test_leaks_inside_one_library_function_are_told_apart():
    program = build(STRINGS, name="main.cpp")
    first, second = findings_of(program), findings_of(program, "sign")
    assert (compare(first, first).returncode, compare(second, first).returncode) == (0, 1)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("spelling", [os.path.abspath, str])
def test_isystem_headers_are_not_the_programs(level, spelling):
    write("vendor/checks.h", CHECKS)
    program = build(USES_CHECKS, level, "-isystem", spelling("vendor"), "-Wl,--gc-sections")
    first, second = only_finding(program), only_finding(program, "other")
    assert first["stack"][0]["function"] == "are_equal"
    assert (first["location"]["line"], first["region"]["allocated"]["line"]) == (7, 3)
    assert compare([first], [first]).returncode == 0
    assert compare([second], [first]).returncode == 1


def test_isystem_folder_with_the_source_in_it_is_the_programs():
    write("checks.h", CHECKS)
    assert only_finding(build(USES_CHECKS, "-isystem", "."))["location"]["function"] == "are_equal"


def test_baseline_from_before_isystem_counted():
    write("vendor/checks.h", CHECKS)
    old = as_first_release_saved(only_finding(build(USES_CHECKS, "-Ivendor")))
    program = build(USES_CHECKS, "-isystem", "vendor")
    assert compare([only_finding(program)], [old]).returncode == 0


def test_baseline_with_shallower_stacks():
    program = build("""
        #include <stdlib.h>
        void *volatile lost;
        void first(void) { lost = malloc(1); }
        void second(void) { lost = malloc(2); }
        int main(int count, char **words) { count > 1 ? second() : first(); lost = 0; }
    """)
    old = only_finding(program)
    del old["stack"][1:]
    assert compare(findings_of(program), [old]).returncode == 1
    as_first_release_saved(old)
    assert compare(findings_of(program), [old]).returncode == 0
    assert compare(findings_of(program, "second"), [old]).returncode == 1

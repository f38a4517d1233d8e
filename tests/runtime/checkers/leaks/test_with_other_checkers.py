"""The leak checker works alone, and beside the tags."""

import pytest
from support import (
    AARCH64,
    CC,
    CLANG,
    REDZONE,
    assert_clean,
    build,
    emulated,
    findings_of,
    only_finding,
    run,
    succeed,
    write,
)

# It loses one block if it is given an argument. The others are held in ways that a tag could hide.
LEAKING = """
    #include <stdlib.h>
    char *volatile inside, **volatile large, *volatile lost;
    __attribute__((noinline)) void lose(void) { lost = malloc(77), lost = 0; }
    __attribute__((noinline, no_sanitize("hwaddress"))) void scrub(void) {
      volatile char below[16384];
      for (int i = 0; i < sizeof below; i++) below[i] = 0;
    }
    int main(int count, char **words) {
      inside = (char *)malloc(100) + 60;
      large = calloc(1 << 19, sizeof *large);
      large[300000] = malloc(5);
      if (count > 1) lose();
      scrub();
    }
"""
LOOKING = {"REDZONE_OPTIONS": "detect_leaks=1"}


@pytest.mark.parametrize("target", [[], [AARCH64]], ids=["host", "aarch64"])
def test_tag_mode_checks_leaks_when_asked(target):
    command = emulated(build(LEAKING, "--mode=tag", *target))
    assert_clean(*command, "lose")
    assert_clean(*command, **LOOKING)
    done = run(*command, "lose", **LOOKING)
    assert done.returncode == 99
    assert "77 byte(s)" in done.stderr


def test_sanitize_leak_is_the_leak_checker_alone():
    program = build(LEAKING, "-fsanitize=leak")
    assert_clean(program)
    finding = only_finding(program, "lose", ASAN_OPTIONS="detect_leaks=0")
    assert (finding["mode"], finding["size"]) == ("leak", 77)
    assert finding["location"]["function"] == "lose"
    assert run(program, "lose").returncode == 23
    assert_clean(program, "lose", LSAN_OPTIONS="detect_leaks=0")
    assert " memcpy\n" not in succeed("nm", "--defined-only", program).stdout


def test_plain_objects_need_only_the_link():
    succeed(*CLANG, "-g", "-O2", "-w", "-c", write("main.c", LEAKING))
    succeed(CC, "-fsanitize=leak", "main.o", "-o", "linked")
    assert [frame["function"] for frame in only_finding("./linked", "lose")["stack"]] == [
        "lose",
        "main",
    ]
    succeed(*CLANG, "main.o", "-o", "plain")
    (finding,) = findings_of(REDZONE, "exec", "--mode=leak", "--", "./plain", "lose")
    assert finding["size"] == 77


def test_its_objects_link_into_any_mode():
    succeed(CC, "-fsanitize=leak", "-g", "-w", "-c", write("main.c", LEAKING))
    for flags, mode in ([], "leak"), (["-fsanitize=address"], "address"):
        succeed(CC, *flags, "main.o")
        assert only_finding("./a.out", "lose")["mode"] == mode

"""The flags that tune clang's ASan are obeyed, or refused by name."""

import pytest
from support import CC, assert_clean, assert_refused, build, only_finding, run, succeed, write

from redzone.driver.objects import modes_in

RETURNED = """
    __attribute__((noinline)) int *leak(void) { int local = 0, *volatile at = &local; return at; }
    int main(void) { return *(volatile int *)leak() & 0; }
"""
OUT_OF_SCOPE = """
    int main(void) {
      volatile int *volatile at;
      { int local = 0; at = &local; }
      return *at & 0;
    }
"""
PAST_LOCAL = """
    int main(int count, char **words) {
      char local[8];
      volatile char *volatile at = local;
      at[7 + count] = 0;
    }
"""


@pytest.mark.parametrize("never", ["-fsanitize-address-", "-mllvm -asan-"])
def test_use_after_return_never(never):
    flags = f"{never}use-after-return=never".split()
    assert_clean(build(RETURNED, *flags))
    assert only_finding(build(PAST_LOCAL, *flags))["error"] == "stack-buffer-overflow"


def test_use_after_return_always():
    program = build(RETURNED, "-fsanitize-address-use-after-return=always")
    finding = only_finding(program, ASAN_OPTIONS="detect_stack_use_after_return=0")
    assert finding["error"] == "stack-use-after-return"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_no_use_after_scope(level):
    assert only_finding(build(OUT_OF_SCOPE, level))["error"] == "stack-use-after-scope"
    assert_clean(build(OUT_OF_SCOPE, level, "-fno-sanitize-address-use-after-scope"))


def test_custom_array_cookie():
    text = """
        alignas(16) static char pool[64];
        struct Item { ~Item() {} void *operator new[](unsigned long) { return pool; } long value; };
        int main() { return ((volatile long *)new Item[2])[-1] != 2; }
    """
    assert_clean(build(text, name="main.cpp"))
    program = build(text, "-fsanitize-address-poison-custom-array-cookie", name="main.cpp")
    assert only_finding(program)["error"] == "heap-buffer-overflow"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_field_padding(level):
    text = """
        class Record {
          public: Record() {} virtual ~Record() {} char name[5];
          private: long rest = 0;
        };
        int main(int count, char **) {
          for (int round = 0; round < 2; round++) {
            Record record;
            ((volatile char *)record.name)[3 + count] = 0;
          }
        }
    """
    program = build(text, level, "-fsanitize-address-field-padding=1", name="main.cpp")
    assert_clean(program)
    assert only_finding(program, "past")["error"] == "intra-object-overflow"


def test_outline_instrumentation():
    flag = "-fsanitize-address-outline-instrumentation"
    assert only_finding(build(PAST_LOCAL, flag))["error"] == "stack-buffer-overflow"
    assembly = succeed(CC, flag, "-S", "main.c", "-o", "-").stdout
    assert "__redzone_check_range" in assembly
    assert "__redzone_stubs" not in assembly


def test_no_red_zones_for_globals():
    text = "char a[8] = {1}, b[64] = {1}, *volatile at = a; int main(void) { return at[8] & 0; }"
    assert_clean(build(text, "-mllvm", "-asan-globals=0"))


def test_another_shadow_is_refused():
    done = run(CC, "-c", "-mllvm", "-asan-mapping-scale=4", write("a.c", ""))
    assert_refused(done, "-asan-mapping-scale")


@pytest.mark.parametrize(
    ("flags", "mode"),
    [
        ("-fsanitize=address -fno-sanitize=address -fsanitize=thread", "race"),
        ("-fsanitize=thread -fno-sanitize=all -fsanitize=leak", "leak"),
        ("-fsanitize=address,undefined -fno-sanitize=address", "ubsan"),
        ("-fno-sanitize=thread -fsanitize=thread", "race"),
        ("-fsanitize=thread -fno-sanitize=thread", None),
        ("-fsanitize=address -fno-sanitize=all", None),
    ],
)
def test_no_sanitize_counts_for_the_mode(flags, mode):
    succeed(CC, "-c", *flags.split(), write("a.c", PAST_LOCAL))
    assert {each.name for each in modes_in("a.o")} == {mode} - {None}

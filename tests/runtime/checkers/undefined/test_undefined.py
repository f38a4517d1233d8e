"""-fsanitize=address,undefined: clang's checks, with our reports."""

import re
import signal

import pytest
from support import (
    CC,
    CLANGXX,
    CXX,
    OVERFLOW,
    TWO_FAULTS,
    assert_clean,
    build,
    findings_of,
    kinds_of,
    only_finding,
    run,
    succeed,
    write,
)

# A statement, the check that it fails, and part of what the report says.
FAULTS = [
    ("v = most + one;", "signed-integer-overflow", "2147483647 + 1 does not fit in 'int'"),
    ("v = least - one;", "signed-integer-overflow", "-2147483648 - 1"),
    ("v = most * -most;", "signed-integer-overflow", "2147483647 * -2147483647"),
    ("v = -least;", "signed-integer-overflow", "-(-2147483648)"),
    ("v = ((__int128)one << 126) * -4 > 0;", "signed-integer-overflow", f"{2**126} * -4"),
    ("v = 0u - one;", "unsigned-integer-overflow", "0 - 1"),
    ("v = 1. / zero > 0;", "float-divide-by-zero", "1 / 0"),
    ("v = one << 32 * one;", "shift-exponent", "exponent 32"),
    ("v = -one << one;", "shift-base", "negative value -1"),
    ("v = 1e10 * one;", "float-cast-overflow", "1e+10 is outside the range of 'int'"),
    ("v = -2.5e20L * one;", "float-cast-overflow", "-2.5e+20"),
    ("v = 3e9f * one;", "float-cast-overflow", "3e+09"),
    ("v = grid[0][one + 1];", "bounds", "index 2 out of bounds for 'int[2]'"),
    ("kept = (int *)((char *)grid + one); v = *kept;", "alignment", "load of misaligned address"),
    ("(void)__builtin_assume_aligned((char *)grid + one, 8);", "alignment", "multiple of 8"),
    ("int &r = *null; (void)r;", "null", "reference binding to null pointer to 'int'"),
    ("kept = null + one;", "pointer-overflow", "offset 4 added to a null pointer"),
    ("char two = 2 * one; v = *(bool *)&two;", "bool", "value 2"),
    ("int nine = 9 * one; v = *(Small *)&nine;", "enum", "value 9"),
    ("char c = 300 * one; v = c;", "implicit-signed-integer-truncation", "made 300 into 44"),
    ("int a[zero]; kept = a;", "vla-bound", "is 0"),
    ("v = __builtin_ctz(zero);", "invalid-builtin-use", "__builtin_ctz"),
    ("takes(1, null);", "nonnull-attribute", "argument 2"),
    ("((void (*)(long))(void *)takes)(0);", "function", "'void (*)(long)'"),
    ("Base b; v = static_cast<Left *>(&b)->get();", "vptr", "holds no 'Left'"),
]
PROGRAM = (
    """
    #include <climits>
    volatile int zero, one = 1, most = INT_MAX, least = INT_MIN, v;
    int grid[2][2], *volatile null, *volatile kept;
    enum Small { A, B };
    struct Base { virtual ~Base() {} };
    struct Left : Base { int get() { return 0; } };
    void takes(int, int *) __attribute__((nonnull));
    void takes(int, int *) {}
    int main() {
"""
    + "".join(f"      {{ {statement} }}\n" for statement, _, _ in FAULTS)
    + "    }"
)
FIRST_LINE = 10
CHECKS = "-fsanitize=address,undefined,vptr,integer,float-divide-by-zero"
QUIET = "-fno-sanitize=implicit-integer-sign-change,object-size"


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 --strict -fno-sanitize=bounds"])
@pytest.mark.one_of(r"\[.*")
def test_each_check_is_named_and_explained_at_its_line(flags):
    program = build(PROGRAM, CHECKS, QUIET, "-std=c++17", *flags.split(), name="main.cpp")
    found = {}
    for finding in findings_of(program, REDZONE_OPTIONS="halt_on_error=0"):
        found.setdefault(finding["location"]["line"], finding)
    for line, (statement, check, words) in enumerate(FAULTS, FIRST_LINE):
        if check != "bounds" or "--strict" not in flags:
            assert found[line]["check"] == check, statement
            assert words in found[line]["message"]


def test_it_fails_at_the_places_where_clangs_runtime_does():
    def places(*compiler):
        succeed(*compiler, "-w", "-std=c++17", CHECKS, QUIET, write("main.cpp", PROGRAM))
        shown = run("./a.out", REDZONE_FORMAT="asan", UBSAN_OPTIONS="symbolize=0").stderr
        return set(re.findall(r"main\.cpp:(\d+:\d+): runtime error", shown))

    ours = places(CXX)
    assert len(ours) >= len(FAULTS)
    assert {place.split(":")[0] for place in ours} == {p.split(":")[0] for p in places(*CLANGXX)}


def test_valid_classes_are_clean():
    text = """
        #include <memory>
        #include <sstream>
        struct Top { virtual int f() { return 0; } virtual ~Top() {} int t = 0; };
        struct Left : virtual Top { Left() { l = f(); } int l; };
        struct Right : virtual Top { int r = 0; };
        struct Other { virtual ~Other() {} int o = 0; };
        struct Bottom : Other, Left, Right {};
        int main() {
          auto bottom = std::make_shared<Bottom>();
          Right *right = bottom.get();
          Top *top = right;
          std::stringstream text;
          text << 1;
          return top->f() + right->r + static_cast<Bottom *>(right)->l + bottom->o + top->t;
        }
    """
    assert_clean(build(text, "-fsanitize=address,undefined,vptr", name="main.cpp"))


@pytest.mark.parametrize(
    ("flags", "variables", "count"),
    [
        ([], {}, 2),
        ([], {"ASAN_OPTIONS": "halt_on_error=1"}, 2),
        ([], {"UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1"}, 1),
        ([], {"REDZONE_OPTIONS": "halt_on_error=1"}, 1),
        (["-fno-sanitize-recover=all"], {}, 1),
    ],
)
def test_it_goes_on_unless_told_not_to_and_then_fails(flags, variables, count):
    program = build(TWO_FAULTS, "--mode=address+ubsan", *flags)
    assert kinds_of(findings_of(program, **variables)) == ["undefined-behavior"] * count
    assert run(program, **variables).returncode == 1


def test_suppressions():
    program = build(TWO_FAULTS, "--mode=address+ubsan")
    options = {"UBSAN_OPTIONS": "suppressions=rules:halt_on_error=1"}
    write("rules", "signed-integer-overflow:add\nshift:other.c")
    assert only_finding(program, **options)["check"] == "shift-exponent"
    write("rules", "signed-integer-overflow:add\nshift:main.c")
    assert_clean(program, **options)


def test_memory_errors_still_stop_the_program():
    done = run(build(OVERFLOW, "-fsanitize=address,undefined"), UBSAN_OPTIONS="halt_on_error=0")
    assert done.returncode == -signal.SIGABRT


def test_end_of_a_function_without_a_return():
    program = build("int f() {}\nint main() { f(); }", "--mode=address+ubsan", name="main.cpp")
    assert (only_finding(program)["check"], run(program).returncode) == ("return", 1)


def test_library_links_with_no_undefined_symbols():
    source = write("add.c", TWO_FAULTS.replace("main", "unused"))
    succeed(CC, "--mode=address+ubsan", "-shared", "-fPIC", "-Wl,-z,defs", source, "-o", "add.so")
    program = build("void add(void); int main(void) { add(); }", "./add.so")
    assert only_finding(program)["location"]["line"] == 3

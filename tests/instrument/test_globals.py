"""What each mode assumes of a global: one that opts out, and one that another unit defines."""

import pytest
from support import (
    AARCH64,
    CLANGXX,
    CXX,
    REDZONE,
    assert_clean,
    build,
    emulated,
    findings_of,
    kinds_of,
    succeed,
    write,
)

TBI = ("--mode=tag", AARCH64)


@pytest.mark.parametrize("others", [0, 2001])
def test_only_a_marked_global_loses_its_red_zones(others):
    text = "".join(f"int other_{n} = 1;" for n in range(others))
    text += """
        __attribute__((no_sanitize("address"))) char marked[8] = "a", after[64] = "b";
        char plain[24] = ", no_sanitize_address";
        int main(int count, char **words) {
          volatile char *volatile at = count > 1 ? plain + 24 : marked + 8;
          return *at == 99;
        }
    """
    program = build(text)
    assert_clean(program)
    assert kinds_of(findings_of(program, "plain")) == ["global-buffer-overflow"]


def test_a_marked_global_has_no_tag():
    text = """
        __attribute__((no_sanitize("hwaddress"))) char marked[8];
        char plain[8];
        char *volatile first = marked, *volatile second = plain;
        int main(void) { return (unsigned long)first >> 56 || !((unsigned long)second >> 56); }
    """
    assert_clean(*emulated(build(text, *TBI)))


def test_tags_show_a_declaration_that_is_too_large():
    other = write("other.c", "int count = 1;")
    main = write("main.c", "extern long count; int main(void) { count = 5; }")
    findings = findings_of(REDZONE, "run", *TBI, "-O2", main, other)
    assert kinds_of(findings) == ["global-buffer-overflow"]


def test_a_marked_global_has_no_type():
    text = """
        __attribute__((disable_sanitizer_instrumentation)) int marked;
        int plain;
        int main(int count, char **words) {
          float *volatile at = (float *)(count > 1 ? &plain : &marked);
          return *at != 0;
        }
    """
    program = build(text, "--mode=type")
    assert_clean(program)
    assert kinds_of(findings_of(program, "plain")) == ["type-aliasing-violation"]


SHARES_INLINE = """
    int first();
    inline int table[4] = {first()};
    char NEIGHBOUR[64] = "a";
    int *NAME() { return table; }
"""


@pytest.mark.parametrize(
    "flags", ["-O0", "-O2 -fuse-ld=lld -Wl,--gc-sections", "-O2 -flto", "-O2 -flto=thin", "-fPIC"]
)
@pytest.mark.parametrize("winner", ["checked", "plain"])
def test_inline_variable_has_one_copy_whichever_the_linker_takes(flags, winner):
    text = """
        int *checked(), *plain(), *again(), runs;
        extern char of_checked[64], of_plain[64];
        int first() { return ++runs; }
        int main(int count, char **) {
          for (int i = 1; i < 64; i++)
            runs += *(volatile char *)&of_checked[i] + *(volatile char *)&of_plain[i];
          *(volatile int *)&checked()[2 + count] = 0;
          return checked() != plain() || checked() != again() || runs != 1 || *plain() != 1;
        }
    """
    names = sorted(["checked", "plain", "again"], key=lambda name: name != winner)
    for name in names:
        compiler = CLANGXX if name == "plain" else [CXX, *flags.split()]
        defines = f"-DNAME={name}", f"-DNEIGHBOUR=of_{name}"
        succeed(*compiler, "-w", "-c", *defines, write(f"{name}.cpp", SHARES_INLINE))
    program = build(text, *(f"{name}.o" for name in names), *flags.split(), name="main.cpp")
    assert_clean(program)
    if winner == "checked":
        assert kinds_of(findings_of(program, "past")) == ["global-buffer-overflow"]

"""Link-time optimisation changes no verdict."""

import pytest
from support import (
    CC,
    CXX,
    OVERFLOW,
    assert_clean,
    assert_overflows,
    build,
    corpus,
    findings_of,
    kinds_of,
    races,
    succeed,
    write,
)

from redzone.modes import MODES
from redzone.toolchain.find import find_toolchain

each_kind = pytest.mark.parametrize("kind", ["-flto=thin", "-flto=full"])
of_one_kind = pytest.mark.one_of("thin|full")
HIGHEST = {case.path: case for case in corpus.CASES}.values()


@pytest.mark.parametrize(
    "mode", ["address", "address --strict", "race", "tag", "type", "realtime", "clang-asan"]
)
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@each_kind
@pytest.mark.one_of(r"-O\d")
def test_coroutine(mode, level, kind):
    if find_toolchain().version < MODES[mode.split()[0]].oldest_clang:
        pytest.skip("this clang is too old for the mode")
    source = corpus.CORPUS / "clean" / "generator.cpp"
    succeed(CXX, "--mode", *mode.split(), "-std=c++20", level, kind, source)
    assert_clean("./a.out")


@pytest.mark.parametrize("case", [*HIGHEST][::8], ids=str)
@each_kind
@of_one_kind
@pytest.mark.one_in(2)
@pytest.mark.thinned(4)
def test_corpus_sample(case, kind):
    if case.kinds:
        corpus.assert_bug_is_found(case, kind)
    corpus.assert_twin_is_clean(case, kind)


@pytest.mark.parametrize("name", ["libc_memset.c", "cxx_string.cpp"])
@each_kind
@of_one_kind
def test_race(name, kind):
    path = races.RACES / name
    assert_clean(races.build(path, "-O2", kind))
    findings = findings_of(races.build(path, "-O2", kind, "-DRACY"))
    assert set(kinds_of(findings)) == {"data-race"}


def test_fat_object_is_checked_however_it_is_linked():
    build(OVERFLOW, "-O2", "-flto", "-ffat-lto-objects", "-c").rename("main.o")
    for flags in ([], ["-flto", "-ffat-lto-objects"]):
        succeed(CC, "main.o", *flags)
        assert_overflows("./a.out")


@each_kind
@pytest.mark.parametrize("flags", ["", "-fwhole-program-vtables -fvisibility=hidden"])
def test_link_still_optimises_across_units(kind, flags):
    """The link succeeds only if it sees that `absent` is never called."""
    write("flag.cpp", "bool is_wanted() { return false; }")
    text = """
        struct Base { virtual int status() { return 0; } } object, *volatile pointer = &object;
        bool is_wanted();
        int absent();
        int main() { return is_wanted() ? absent() : pointer->status(); }
    """
    succeed(CXX, "-O2", kind, *flags.split(), "-c", "flag.cpp", write("main.cpp", text))
    succeed(CXX, "-O2", kind, *flags.split(), "flag.o", "main.o")
    assert_clean("./a.out")


@each_kind
@pytest.mark.parametrize(
    "call", ["memcpy(to, from, n)", "memmove(to, from, n)", "memset(to, 1, n)", "strcpy(to, from)"]
)
@of_one_kind
def test_library_call_stays_checked_once_its_arguments_are_known(kind, call):
    fill = f"#include <string.h>\nvoid fill(char *to, const char *from, size_t n) {{ {call}; }}"
    text = """
        #include <stdlib.h>
        void fill(char *to, const char *from, size_t n);
        char *volatile block;
        int main(void) { fill(block = malloc(4), "1234567", 8); }
    """
    assert_overflows(build(text, write("fill.c", fill), "-O2", kind))

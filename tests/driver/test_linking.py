"""Checked code among archives, shared libraries and code that gcc built."""

import pytest
from support import (
    CC,
    CXX,
    OVERFLOW,
    REDZONE,
    assert_clean,
    assert_refused,
    build,
    only_finding,
    run,
    succeed,
    write,
)

from redzone.modes import MODES
from redzone.toolchain.find import find_toolchain

LIBRARY = """
    int table[4] = {1, 2, 3, 4};
    int lookup(int index) { return table[index]; }
"""
# Overflows only when it is given an argument.
CALLER = """
    extern int table[4];
    int lookup(int index);
    int main(int count, char **words) { return lookup(2 + count) != table[3]; }
"""
HERE = ("-L.", "-Wl,-rpath,$ORIGIN")


def library(compiler, *flags, text=LIBRARY, name="table"):
    source = write(f"{name}.c", text)
    succeed(compiler, "-g", "-shared", "-fPIC", *flags, source, "-o", f"lib{name}.so")


def assert_table_is_checked(*command):
    assert_clean(*command)
    finding = only_finding(*command, "overflow")
    assert (finding["error"], finding["region"]["name"]) == ("global-buffer-overflow", "table")


def test_archive():
    succeed(CC, "-g", "-c", write("table.c", LIBRARY))
    succeed("ar", "rcs", "libtable.a", "table.o")
    assert_table_is_checked(build(CALLER, "libtable.a"))


@pytest.mark.parametrize(
    "flags",
    ["-Wl,--no-undefined", "-Wl,-z,defs -fuse-ld=lld", "-O2 -flto", "-Wl,-Bsymbolic,--gc-sections"],
)
def test_shared_library(flags):
    library(CC, *flags.split())
    assert_table_is_checked(build(CALLER, *HERE, "-ltable"))


@pytest.mark.parametrize("mode", ["address", "race", "tag", "realtime", "type"])
def test_library_for_a_fuzzer_leaves_nothing_undefined(mode):
    if find_toolchain().version < MODES[mode].oldest_clang:
        pytest.skip("this clang is too old for the mode")
    flags = f"--mode={mode}", "-fsanitize=fuzzer-no-link", "-Wl,--no-undefined"
    library(CC, *flags, text="int rand(void); int roll(int n) { return n > 3 ? rand() : n; }")
    program = build("int roll(int); int main(void) { return roll(0); }", flags[0], *HERE, "-ltable")
    assert_clean(program)


def test_library_with_a_version_script():
    write("exports", "V1 { global: table; lookup; local: *; };")
    library(CC, "-Wl,--version-script=exports")
    assert_table_is_checked(build(CALLER, *HERE, "-ltable"))


@pytest.mark.parametrize("flags", ["-O2 -flto", "-O2 -flto=thin", "-O2 -Wl,--gc-sections"])
def test_globals_are_shared_between_units(flags):
    assert_table_is_checked(build(CALLER, write("table.c", LIBRARY), *flags.split()))


def test_gcc_object_uses_a_checked_global():
    succeed("gcc", "-c", write("main.c", CALLER))
    succeed(CC, "-g", "main.o", write("table.c", LIBRARY))
    assert_table_is_checked("./a.out")


def test_gcc_library_uses_a_checked_global_and_shares_the_heap():
    text = """
        #include <stdlib.h>
        extern int size;
        char *make(void) { return malloc(size); }
    """
    library("gcc", text=text)
    main = "int size = 5; char *make(void); int main(void) { return make()[size]; }"
    assert only_finding(build(main, *HERE, "-ltable"))["region"]["size"] == 5


@pytest.mark.parametrize("flags", ["", "-fno-pie -no-pie"])
def test_checked_program_uses_a_gcc_librarys_global(flags):
    library("gcc")
    assert_clean(build(CALLER, *flags.split(), *HERE, "-ltable"))


def test_checked_library_in_a_plain_program():
    library(CC)
    succeed("gcc", "-fPIC", write("main.c", CALLER), *HERE, "-ltable")
    assert_refused(run("./a.out"), "redzone exec", status=125)
    assert_table_is_checked(REDZONE, "exec", "--", "./a.out")


def test_checked_object_needs_our_link():
    succeed(CC, "-c", write("main.c", OVERFLOW))
    done = run("gcc", "main.o")
    assert done.returncode == 1
    assert "redzone" in done.stderr


def test_memory_of_a_closed_library_can_be_reused():
    library(CC)
    program = build("""
        #include <dlfcn.h>
        #include <stdint.h>
        #include <string.h>
        #include <sys/mman.h>
        int main(int count, char **words) {
          void *library = dlopen("./libtable.so", RTLD_NOW);
          int (*lookup)(int) = dlsym(library, "lookup");
          char *page = (char *)((uintptr_t)dlsym(library, "table") & -4096);
          lookup(2 + count);
          dlclose(library);
          int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
          memset(mmap(page, 4096, PROT_READ | PROT_WRITE, flags, -1, 0), 1, 4096);
          return page[0] != 1;
        }
    """)
    assert_table_is_checked(program)


def test_two_definitions_of_one_global():
    library(CC)
    program = build("int table[8], lookup(int); int main(void) { lookup(0); }", *HERE, "-ltable")
    assert only_finding(program)["error"] == "odr-violation"
    assert_clean(program, REDZONE_OPTIONS="detect_odr_violation=0")


@pytest.mark.parametrize("flags", ["-O2", "-static-libstdc++", "-static-libstdc++ -static-libgcc"])
def test_cxx_library_and_exceptions(flags):
    text = """
        #include <stdexcept>
        int main(int count, char **) {
          int *number = new int(0);
          try { throw std::runtime_error("thrown"); } catch (std::exception &) { delete number; }
          return count > 1 ? *(volatile int *)number : 0;
        }
    """
    succeed(CXX, write("main.cpp", text), *flags.split())
    assert_clean("./a.out")
    assert only_finding("./a.out", "use")["region"]["allocator"] == "operator new"

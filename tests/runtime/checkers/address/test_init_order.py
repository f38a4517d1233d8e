"""Globals that are used before their file's initialisers have run, or might have been."""

import pytest
from support import CXX, assert_clean, build, only_finding, succeed, write

FIASCO = "initialization-order-fiasco"
STRICT = {"ASAN_OPTIONS": "strict_init_order=1"}

# Its own accessor needs a check too, though it is plainly in bounds.
OWNER = """
    #include <unistd.h>
    struct Page { long bytes = getpagesize(); };
    static Page page;
    long page_bytes() { return page.bytes; }
"""
USER = """
    long page_bytes();
    long arena = page_bytes();
"""


def program_of(*texts, flags=()):
    """The files are initialised in this order."""
    files = [write(f"part{n}.cpp", text) for n, text in enumerate(texts)]
    return build("int main() {}", *files, *flags, name="main.cpp")


@pytest.mark.parametrize("flags", ["-O0", "-O2 --strict", "-O2 -flto"])
def test_use_before_construction_is_found_by_default(flags):
    program = program_of(USER, OWNER, flags=flags.split())
    finding = only_finding(program)
    assert (finding["error"], finding["region"]["name"]) == (FIASCO, "page")
    assert_clean(program, ASAN_OPTIONS="check_initialization_order=0")


def test_lucky_order_is_found_only_when_asked():
    program = program_of(OWNER, USER)
    assert_clean(program)
    assert only_finding(program, **STRICT)["error"] == FIASCO


def test_red_zones_survive_and_main_may_use_everything():
    text = """
        extern char *name, letters[];
        int main(int count, char **) { return name[3 + count] + letters[0]; }
    """
    other = write("a.cpp", "char zero(), letters[5] = {zero()}, *name = letters + zero();")
    last = write("b.cpp", "char zero() { return 0; } int late = zero();")
    program = build(text, other, last, name="main.cpp")
    assert_clean(program, **STRICT)
    assert only_finding(program, "past", **STRICT)["error"] == "global-buffer-overflow"


def test_priorities_and_inline_variables_order_their_own():
    early = OWNER.replace("Page page", "Page page __attribute__((init_priority(200)))")
    shared = "int getpid(); inline int id = getpid(); static int copy = id;".replace(
        "int getpid();", 'extern "C" int getpid();'
    )
    assert_clean(program_of(USER + shared, early + shared))


def test_initializer_that_exits_leaves_nothing_poisoned():
    leaver = """
        #include <cstdlib>
        long page_bytes();
        struct Goodbye { ~Goodbye() { page_bytes(); } } goodbye;
        int never = (std::exit(0), 0);
    """
    assert_clean(program_of(leaver, OWNER), **STRICT)


def test_thread_or_library_may_use_what_is_constructed():
    succeed(CXX, "-shared", "-fPIC", write("plugin.cpp", USER), "-o", "plugin.so")
    starter = """
        #include <dlfcn.h>
        #include <cstdlib>
        #include <thread>
        long page_bytes();
        bool started = getenv("THREAD") ? (std::thread(page_bytes).join(), true)
                                        : dlopen("./plugin.so", RTLD_NOW) || (abort(), false);
    """
    program = program_of(OWNER, starter, flags=["-rdynamic"])
    assert_clean(program, **STRICT)
    assert_clean(program, THREAD="1", **STRICT)


@pytest.mark.parametrize("rule", ["global:page=init", "type:Page=init", "src:*part1*=init"])
def test_ignore_list_excuses_a_global(rule):
    flag = f"-fsanitize-ignorelist={write('list', rule)}"
    assert_clean(program_of(USER, OWNER, flags=[flag]))

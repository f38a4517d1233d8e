"""A program reaches its verdict, and explains it, wherever it runs."""

import os
import re
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import pytest
from support import (
    AARCH64,
    BIN,
    CC,
    CXX,
    REDZONE,
    build,
    emulated,
    findings_in,
    kinds_of,
    only_finding,
    run,
    succeed,
    write,
)

from redzone.toolchain.find import find_toolchain
from redzone.toolchain.runtime import PACKAGE

BUGS = """
    #include <pthread.h>
    #include <stdlib.h>
    #include <sys/resource.h>
    #include <unistd.h>
    void *volatile lost;
    volatile int total = 0x7fffffff;
    namespace shop {
    template <class T> struct Box {};
    template <class T> __attribute__((noinline)) void lose() { lost = malloc(7); lost = 0; }
    static inline __attribute__((always_inline)) void drop(char *block) { free(block); }
    void *sell(void *) { total = total - 1; return 0; }
    }
    int main(int count, char **words) {
      if (words[2][0] == 'c' && (chroot("empty") || chdir("/"))) return 77;
      if (words[2][0] == 's' && setuid(65534)) return 77;
      if (words[2][0] == 'd') { struct rlimit none = {0, 0}; setrlimit(RLIMIT_NOFILE, &none); }
      char *volatile block = (char *)malloc(8);
      shop::drop(block);
      pthread_t threads[2];
      switch (words[1][0]) {
      case 'u': return block[1];
      case 'l': shop::lose<shop::Box<int>>(); break;
      case 'o': total = total + count; break;
      case 'r':
        for (auto &thread : threads) pthread_create(&thread, 0, shop::sell, 0);
        for (auto &thread : threads) pthread_join(thread, 0);
      }
    }
"""
LEAK_RULE = "leak:shop::lose<shop::Box<int>>()"
NO_PATH = {"PATH": "/nowhere"}


@pytest.fixture(scope="module")
def orphans():
    """Programs whose installation is gone, by mode, in a folder that only we can read."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source = write(folder / "main.cpp", BUGS)
        programs = {mode: folder / mode for mode in ("address+ubsan", "race", "clang-asan")}
        for mode, program in programs.items():
            succeed(REDZONE, "build", f"--mode={mode}", "-g", "-O1", source, "-o", program)
            # Deleting a copy of the package would come to the same, and cost a runtime a mode.
            ours = os.fsencode(PACKAGE)
            assert ours in program.read_bytes()
            program.write_bytes(program.read_bytes().replace(ours, ours[:-1] + b"_"))
        yield programs


def run_in(situation, program, bug, **variables):
    Path("empty").mkdir(exist_ok=True)
    done = run(program, bug, situation, **NO_PATH, **variables)
    if done.returncode == 77:
        pytest.skip(f"{situation} needs root")
    return done


situations = pytest.mark.parametrize(
    "situation", ["uninstalled", "chroot", "setuid", "descriptors"]
)


@situations
def test_report_without_python(orphans, situation):
    done = run_in(situation, orphans["address+ubsan"], "u")
    assert done.returncode == -signal.SIGABRT
    expected = r"""==redzone ERROR: use-after-free
==\d+==ERROR: AddressSanitizer: heap-use-after-free on address 0x\w+
READ of size 1 at 0x\w+ thread T0
    #0 0x\w+ in main /\S+/main.cpp:21\b.*
0x\w+ is located 1 bytes inside of 8-byte region \S+
freed by thread T0 here:
    #0 0x\w+ in shop::drop\(char\*\) /\S+/main.cpp:10
    #1 0x\w+ in main /\S+/main.cpp:18
.*previously allocated by thread T0 here:
    #0 0x\w+ in main /\S+/main.cpp:17
.*SUMMARY: AddressSanitizer: heap-use-after-free /\S+/main.cpp:21\S* in main
"""
    assert re.match(expected, done.stderr, re.DOTALL), done.stderr
    explained = run(REDZONE, "report", "-", "--format=json", stdin=done.stderr).stdout
    assert kinds_of(findings_in(explained)) == ["use-after-free"]


@situations
@pytest.mark.parametrize(
    ("mode", "bug", "rule", "status", "words"),
    [
        ("address+ubsan", "l", LEAK_RULE, 1, "Direct leak of 7 byte(s) in 1 object(s)"),
        ("address+ubsan", "o", "signed-integer-overflow:main.cpp", 1, "2147483647 of type 'int'"),
        ("race", "r", "race:^total$", 66, "WARNING: ThreadSanitizer: data race"),
        ("race", "r", "race_top:shop::sell(void*)", 66, "Location is global 'total'"),
    ],
    ids=["leak", "undefined", "variable", "top"],
)
def test_verdict_without_python(orphans, situation, mode, bug, rule, status, words):
    done = run_in(situation, orphans[mode], bug, REDZONE_SUPPRESSIONS=write("rules", "leak:other"))
    assert (done.returncode, words in done.stderr) == (status, True), done.stderr
    done = run_in(situation, orphans[mode], bug, REDZONE_SUPPRESSIONS=write("rules", rule))
    assert (done.returncode, done.stderr) == (0, "")


def test_verdict_on_clangs_runtime_without_python(orphans):
    done = run_in("uninstalled", orphans["clang-asan"], "l")
    assert done.returncode == 1 and "Direct leak of 7 byte(s)" in done.stderr
    rules = write("rules", LEAK_RULE)
    done = run_in("uninstalled", orphans["clang-asan"], "l", REDZONE_SUPPRESSIONS=rules)
    assert (done.returncode, done.stderr) == (0, "")


def test_another_installation_is_found_on_path(orphans):
    done = run(orphans["address+ubsan"], "u", "-", PATH=f"/nowhere:{BIN}:{os.environ['PATH']}")
    assert "21 |   case 'u': return block[1];" in done.stderr


def test_set_uid_program_runs_nothing_from_path(orphans):
    if os.getuid() or os.statvfs(".").f_flag & os.ST_NOSUID:
        pytest.skip("it needs root, and a file system that honours the bit")
    write("bin/redzone", f"#!/bin/sh\n: > {Path.cwd()}/ran\n").chmod(0o755)
    program = Path(shutil.copy(orphans["address+ubsan"], "program")).absolute()
    run(program, "u", "-", PATH=Path("bin").absolute())
    Path("ran").unlink()
    # Set-gid counts the same, and leaves it able to reach this folder.
    os.chown(program, 0, 65534)
    program.chmod(0o2755)
    assert "heap-use-after-free" in run(program, "u", "-", PATH=Path("bin").absolute()).stderr
    assert not Path("ran").exists()
    assert "heap-use-after-free" in run(program, "u", "-", ASAN_OPTIONS="log_path=chosen").stderr
    assert not [*Path().glob("chosen*")]


def test_rules_spell_functions_as_reports_do():
    text = """
        void *volatile lost;
        inline void start() {
          [](int size) { lost = new char[size]; }(1);
          [](int size) { lost = new char[size]; }(2);
        }
        extern "C" void lose() __asm__("_D3app4loseFiZv");
        void lose() { lost = new char[3]; }
        int main() { start(), lose(), lost = 0; }
    """
    program = build(text, name="main.cpp")
    rules = ["'lambda'(int)::operator()", "start()::'lambda0'(int)", "^app.lose(int)$"]
    for size, kept in enumerate(rules, 1):
        write("rules", "".join(f"leak:{rule}\n" for rule in rules if rule != kept))
        assert only_finding(program, LSAN_OPTIONS="suppressions=rules")["size"] == size


def test_frames_without_debug_information(orphans):
    succeed("strip", "--strip-debug", orphans["address+ubsan"], "-o", "named")
    assert re.search(
        r"#0 0x\w+ in void shop::lose<shop::Box<int>>\(\) \(/\S+/named\+0x\w+\)",
        run_in("uninstalled", "./named", "l").stderr,
    )
    succeed("strip", "named")
    assert re.search(r"#0 0x\w+  ?\(/\S+/named\+0x\w+\)", run_in("-", "./named", "l").stderr)


@pytest.mark.full
def test_symbol_table_serves_where_gcc_has_no_libraries():
    without = (
        "from redzone.toolchain import symbol_libraries as s; s._LIBRARIES.clear();"
        "from redzone.cli.app import main; main()"
    )
    source = write("main.cpp", BUGS)
    succeed(
        sys.executable, "-c", without, "build", "-g", source, "-o", "main",
        REDZONE_CACHE="cache", REDZONE_CLANG=find_toolchain().clang,
    )  # fmt: skip
    assert re.search(r"#1 0x\w+ in main \(", run_in("descriptors", "./main", "l").stderr)
    rules = write("rules", "leak:lose")
    assert run_in("descriptors", "./main", "l", REDZONE_SUPPRESSIONS=rules).returncode == 0


def test_library_that_was_opened_before_chroot():
    source = "#include <stdlib.h>\nvoid *volatile p;\nvoid lose(void) { p = malloc(1); p = 0; }"
    succeed(CC, "-g", "-shared", "-fPIC", write("plugin.c", source), "-o", "plugin.so")
    program = build("""
        #include <dlfcn.h>
        #include <unistd.h>
        int main(void) {
          ((void (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "lose"))();
          return chroot("empty") || chdir("/") ? 77 : 0;
        }
    """)
    assert re.search(r"in lose /\S+/plugin.c:3\n", run_in("chroot", program, "").stderr)


def test_programs_own_libbacktrace_and_demangler():
    archive = succeed("gcc", "-print-file-name=libbacktrace.a").stdout.strip()
    if not os.path.isabs(archive):
        pytest.skip("gcc has no libbacktrace")
    own = """
        #include <cxxabi.h>
        extern "C" void *backtrace_create_state(const char *, int, void *, void *);
        void *state = backtrace_create_state(0, 0, 0, 0);
        char *name = abi::__cxa_demangle("_Z1fv", 0, 0, 0);
    """
    program = build(BUGS + own, archive, "-static-libstdc++", name="main.cpp")
    assert "in shop::drop(char*) " in run_in("descriptors", program, "u").stderr


def test_verdict_under_an_emulator():
    succeed(CXX, AARCH64, "-g", "-O1", write("main.cpp", BUGS), "-o", "main")
    command = [*emulated(Path("main").absolute()), "l", "-"]
    done = run(*command)
    assert done.returncode == 1
    assert re.search(r"in void shop::lose<.*main.cpp:9\n", done.stderr), done.stderr
    done = run(*command, REDZONE_SUPPRESSIONS=write("rules", LEAK_RULE))
    assert (done.returncode, done.stderr) == (0, "")


def test_program_whose_file_is_gone_names_its_frames():
    program = build("""
        #include <stdlib.h>
        #include <unistd.h>
        int main(int count, char **words) { unlink(*words); free(words); }
    """)
    done = run(program)
    assert re.search(r"#0 0x\w+ in main /\S+/main.c:3\n", done.stderr)

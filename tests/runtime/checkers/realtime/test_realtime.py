"""How realtime mode is steered, and what it covers. test_any_level.py has the verdicts."""

import ctypes
import re
from pathlib import Path

import pytest
import support
from support import (
    CC,
    CLANG,
    REDZONE,
    assert_clean,
    assert_refused,
    findings_in,
    findings_of,
    need,
    only_finding,
    run,
    succeed,
    write,
)

from redzone.instrument.source import plain_name
from redzone.toolchain.find import find_toolchain

# Three calls from one stack, and one of a blocking function that makes another.
SEVERAL = """
    #include <stdio.h>
    #include <stdlib.h>
    #include <unistd.h>
    static void nap(void) __attribute__((blocking)) { usleep(1); }
    static void grow(void) { malloc(1); }
    static void process(void) __attribute__((nonblocking)) {
      for (int i = 0; i < 3; i++) grow();
      nap();
    }
    int main(void) { process(); puts("went on"); }
"""
GO_ON = "halt_on_error=0"


def build(text, *flags, name="main.c"):
    return support.build(text, "-fsanitize=realtime", *flags, name=name)


def calls_in(findings):
    return [finding["via"] for finding in findings]


def test_text_names_the_call_and_the_nonblocking_function():
    done = run(build(SEVERAL))
    assert (done.returncode, done.stdout) == (43, "")
    assert done.stderr.startswith(
        "==redzone ERROR: unsafe-library-call\n"
        "malloc may block, and is called during the nonblocking function process\n"
        "  at main.c:5\n"
    )
    assert "hint: Allocate before" in done.stderr


@pytest.mark.parametrize(
    ("variables", "calls", "status"),
    [
        ({"RTSAN_OPTIONS": GO_ON}, ["malloc", "nap"], 43),
        ({"REDZONE_OPTIONS": f"{GO_ON}:suppress_equal_stacks=0"}, [*["malloc"] * 3, "nap"], 43),
        ({"RTSAN_OPTIONS": "exitcode=5"}, ["malloc"], 5),
        ({"ASAN_OPTIONS": GO_ON}, ["malloc"], 43),
    ],
)
def test_options(variables, calls, status):
    done = run(build(SEVERAL), REDZONE_FORMAT="json", **variables)
    assert (calls_in(findings_in(done.stderr)), done.returncode) == (calls, status)


def test_program_gives_its_own_defaults():
    defaults = f'const char *__rtsan_default_options(void) {{ return "{GO_ON}"; }}'
    assert run(build(SEVERAL + defaults)).stdout == "went on\n"


@pytest.mark.parametrize(
    ("options", "counts"),
    [(GO_ON, [4, 2, 0]), ("", [1, 1, 0]), (f"{GO_ON}:suppressions=rules", [1, 1, 3])],
)
def test_statistics(options, counts):
    write("rules", "function-name-matches:malloc")
    said = run(build(SEVERAL), RTSAN_OPTIONS=f"print_stats_on_exit=1:{options}").stderr
    assert [*map(int, re.findall(r"count: (\d+)", said))] == counts


@pytest.mark.parametrize(
    ("rules", "calls"),
    [
        ("call-stack-contains:grow", ["nap"]),
        ("call-stack-contains:proc*", []),
        ("function-name-matches:grow", ["malloc"]),
        ("function-name-matches:^malloc$\r\nfunction-name-matches:nap # why", []),
    ],
)
def test_suppression(rules, calls):
    done = run(build(SEVERAL), REDZONE_FORMAT="json", REDZONE_SUPPRESSIONS=write("rules", rules))
    assert (calls_in(findings_in(done.stderr)), done.returncode) == (calls, 43 * len(calls))


def test_call_that_goes_on_keeps_its_arguments_and_errno():
    text = """
        #include <errno.h>
        #include <stdio.h>
        int main(void) __attribute__((nonblocking)) {
          errno = EDOM;
          printf("%d %d %d %d %d %d %g %g %m\\n", 1, 2, 3, 4, 5, 6, 0.5, 2.5);
        }
    """
    done = run(build(text), RTSAN_OPTIONS=GO_ON, REDZONE_FORMAT="json")
    assert done.stdout == "1 2 3 4 5 6 0.5 2.5 Numerical argument out of domain\n"
    assert calls_in(findings_in(done.stderr)) == ["printf"]


@pytest.mark.parametrize("format_name", ["text", "json", "sarif", "asan"])
def test_log_in_every_format(format_name):
    run(build(SEVERAL), REDZONE_FORMAT=format_name, REDZONE_OPTIONS=f"{GO_ON}:log_path=log")
    (log,) = Path().glob("log.*")
    findings = findings_in(run(REDZONE, "report", log, "--format=json").stdout)
    assert [(f["error"], f["location"]["line"], f["nonblocking"]) for f in findings] == [
        ("unsafe-library-call", 5, "process"),
        ("blocking-call", 8, "process"),
    ]
    assert "nap may block" in run(REDZONE, "report", log, "--format=html").stdout


def test_rtsans_wording_is_written_and_read():
    ours = run(build(SEVERAL), REDZONE_FORMAT="asan").stderr
    succeed(*CLANG, "-fsanitize=realtime", "-g", "-w", "main.c", "-o", "theirs")
    for said in (ours, run("./theirs").stderr):
        assert "ERROR: RealtimeSanitizer: unsafe-library-call" in said
        (found,) = findings_in(run(REDZONE, "report", write("log", said), "--format=json").stdout)
        assert (found["mode"], found["via"], found["location"]["line"]) == ("realtime", "malloc", 5)


def test_covers_all_that_rtsan_intercepts():
    def defined_in(path):
        return set(succeed(need("nm"), "--defined-only", "-j", path).stdout.split())

    (archive,) = find_toolchain().prefix.glob("lib/clang/*/lib/*/libclang_rt.rtsan*.a")
    theirs = {
        name.removeprefix("__interceptor_") for name in defined_in(archive) if "_interc" in name
    }
    in_libc = {name for name in theirs if hasattr(ctypes.CDLL(None), name)}
    assert len(in_libc) > 100
    assert in_libc - defined_in(build("int main(void) {}")) == set()


def test_unchecked_library_that_blocks_or_jumps():
    library = """
        #include <setjmp.h>
        #include <stdlib.h>
        static jmp_buf back;
        void protect(void (*body)(void)) { if (!setjmp(back)) body(); free(malloc(1)); }
        void fail(void) { longjmp(back, 1); }
        void decode(void) { free(malloc(1)); }
    """
    succeed(*CLANG, "-shared", "-fPIC", write("codec.c", library), "-o", "libcodec.so")
    text = """
        void protect(void (*)(void)), fail(void), decode(void);
        static void jumps(void) __attribute__((nonblocking)) { fail(); }
        static void decodes(void) __attribute__((nonblocking)) { decode(); }
        int main(int count, char **words) { protect(count > 1 ? decodes : jumps); }
    """
    program = build(text, "./libcodec.so")
    assert_clean(program)
    assert only_finding(program, "decode")["stack"][0]["function"] == "decode"


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_library_keeps_its_own_pause_and_is_seen_to_call_libcs_wait(linker):
    library = """
        #include <sys/wait.h>
        int pause = 1;
        void toggle(void) { pause ^= 1; }
        void reap(void) { wait(0); }
    """
    succeed(*CLANG, "-shared", "-fPIC", write("player.c", library), "-o", "libplayer.so")
    text = """
        extern int pause;
        int link = 0;
        void toggle(void), reap(void);
        int main(int count, char **words) __attribute__((nonblocking)) {
          count > 1 ? reap() : toggle();
          return pause + link;
        }
    """
    program = build(text, "./libplayer.so", f"-fuse-ld={linker}")
    assert_clean(program)
    assert only_finding(program, "reap")["via"] == "wait"


def test_preloaded_runtime_does_the_same():
    library = "int pause = 1; int toggle(void) { return pause ^= 1; }"
    succeed(*CLANG, "-shared", "-fPIC", write("player.c", library), "-o", "libplayer.so")
    plug_in = "#include <sys/wait.h>\nvoid reap(void) __attribute__((nonblocking)) { wait(0); }"
    succeed(CC, "--mode=realtime", "-shared", "-fPIC", write("a.c", plug_in), "-o", "a.so")
    host = "int toggle(void); void reap(void); int main() { if (!toggle()) reap(); }"
    succeed(*CLANG, write("host.c", host), "./libplayer.so", "./a.so", "-o", "host")
    assert calls_in(findings_of(REDZONE, "exec", "--mode=realtime", "--", "./host")) == ["wait"]


def test_names_the_outermost_of_inlined_functions():
    text = """
        #include <stdlib.h>
        static void inner(void) __attribute__((nonblocking)) { malloc(1); }
        static void outer(void) __attribute__((nonblocking)) { inner(); }
        int main(void) { outer(); }
    """
    assert only_finding(build(text, "-O2"))["nonblocking"] == "outer"


def test_plug_in_of_a_plain_host():
    plug_in = write("plug_in.c", SEVERAL.replace("main", "start"))
    flags = ("-g", "-w", "-fPIC", "-shared", "-Wl,--no-undefined")
    succeed(CC, "--mode=realtime", *flags, plug_in, "-o", "plug_in.so")
    host = """
        #include <dlfcn.h>
        #include <iostream>
        int main() { ((int (*)())dlsym(dlopen("./plug_in.so", RTLD_NOW), "start"))(); }
    """
    succeed(*support.CLANGXX, write("host.cpp", host), "-o", "host")
    assert calls_in(findings_of(REDZONE, "exec", "--mode=realtime", "--", "./host")) == ["malloc"]


def test_only_a_function_that_may_reach_other_code_is_marked():
    text = """
        void unknown(void);
        static int half(int n) { return n > 1 ? half(n - 2) + 1 : 0; }
        static void deep(void) { unknown(); }
        int closed(int n) __attribute__((nonblocking)) { return half(n); }
        void indirect(void (*call)(void)) __attribute__((nonblocking)) { call(); }
        void open_ended(void) __attribute__((nonblocking)) { half(1), deep(); }
    """
    ir = succeed(CC, "--mode=realtime", "-w", "-S", "-emit-llvm", write("f.c", text), "-o-").stdout
    bodies = re.findall(r"^define [^@]*@(\w+)(.*?)^}", ir, re.MULTILINE | re.DOTALL)
    assert {name for name, body in bodies if "nonblocking" in body} == {"indirect", "open_ended"}


@pytest.mark.parametrize(
    ("demangled", "plain"),
    [
        ("Amp::run(int) const &", "Amp::run"),
        ("std::pair<int, int> (anonymous namespace)::mix<void (*)(int)>(void (*)(int))", "mix"),
        ("Amp<float>::operator()(float)", "Amp::operator()"),
        ("Amp::operator>>(Amp const&)", "Amp::operator>>"),
        ("name[abi:cxx11]()", "name"),
    ],
)
def test_name_that_a_glob_sees(demangled, plain):
    assert plain_name(demangled) == plain


def test_refusals():
    source = write("main.c", "int main(void) {}")
    assert_refused(run(CC, "--nonblocking=", source), "--nonblocking")
    assert_refused(run(CC, "--race", "--nonblocking=f", source), "realtime", "race")
    done = run(CC, "--mode=realtime", source, REDZONE_CLANG=need("clang-19"))
    assert_refused(done, "clang 19", "clang 20 or newer")

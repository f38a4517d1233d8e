"""What users of ASan, LSan and UBSan set in those sanitizers' own variables."""

import re
import signal
import struct
from pathlib import Path

import pytest
from support import (
    CLANG,
    CXX,
    assert_clean,
    assert_refused,
    build,
    findings_of,
    kinds_of,
    only_finding,
    run,
    succeed,
    write,
)

from redzone.toolchain.unit import option_tables

CASES = """
    #include <assert.h>
    #include <errno.h>
    #include <malloc.h>
    #include <signal.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/mman.h>
    #include <sys/resource.h>
    #include <unistd.h>
    #include <sanitizer/asan_interface.h>
    #define CASE(name) if (!strcmp(words[1], name))
    struct Counted { ~Counted() {} char c; };
    char global[13];
    volatile int one = 1;
    __attribute__((no_sanitize("address"))) void show(unsigned char *at) { printf("%x ", *at); }
    void overflow(volatile char *block) { block[13] = 0; }
    int main(int, char **words) {
      char *block = (char *)malloc(13);
      CASE("overflow") overflow(block);
      CASE("twice") for (int i = 0; i < 1 + one; i++) overflow(block), one = 1;
      CASE("global") overflow(global);
      CASE("poison") ASAN_POISON_MEMORY_REGION(block, 8), *(volatile char *)block = 0;
      CASE("cookie") {
        Counted *array = new Counted[one];
        (void)((volatile char *)array)[-one];
        delete[] array;
      }
      CASE("size") (void)!malloc_usable_size(block + one);
      CASE("alignment") free(aligned_alloc(16, 17 * one));
      CASE("odd alignments") {
        void *blocks[] = {aligned_alloc(16, 17 * one), memalign(48 * one, 8)};
        for (void *odd : blocks)
          printf("%d", !odd && errno == EINVAL), free(odd);
      }
      CASE("unsigned") one = 0U - one;
      CASE("realloc") printf("%d", !!(block = (char *)realloc(block, 0)));
      CASE("fill") {
        unsigned char *large = (unsigned char *)malloc(9000);
        show(large), show(large + 8000), free(large), show(large + 99);
      }
      CASE("zone") {
        char *other = (char *)malloc(13);
        printf("%d", !__asan_address_is_poisoned(other + 32) || labs(other - block) < 200);
        free(other);
      }
      CASE("core") {
        rlimit limit;
        getrlimit(RLIMIT_CORE, &limit), printf("%ld", limit.rlim_cur);
      }
      CASE("signal stack") {
        stack_t stack;
        sigaltstack(0, &stack), printf("%d", !(stack.ss_flags & SS_DISABLE));
      }
      CASE("code") mmap(0, 1, PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      CASE("grow") {
        char *large = (char *)memset(malloc(200 << 20), 1, 200 << 20);
        for (void *more; (more = malloc(1)); usleep(1000)) free(more);
        free(large);
        while (!(large = (char *)malloc(1))) usleep(1000);
        free(large);
      }
      free(block);
    }
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("clangs") / "cases"
    path.with_suffix(".cpp").write_text(CASES)
    checks = "-fsanitize=address,unsigned-integer-overflow"
    succeed(CXX, "-g", "-w", checks, path.with_suffix(".cpp"), "-o", path)
    return path


def clangs_defaults():
    """Each key that its sanitizers list, and the value that they show for it."""
    defaults = {}
    source = write("empty.c", "int main(void) {}")
    for sanitizer, name in (("address", "ASAN"), ("leak", "LSAN"), ("undefined", "UBSAN")):
        succeed(*CLANG, f"-fsanitize={sanitizer}", source)
        listing = run("./a.out", **{f"{name}_OPTIONS": "help=1"}).stderr
        defaults |= re.findall(r"^\t(\w+)\n.*?(?:Current Value: (\S*)\))?$", listing, re.MULTILINE)
    return defaults


def test_each_key_of_clangs_has_a_fate(program):
    defaults = clangs_defaults()
    assert {"detect_leaks", "use_tls", "print_stacktrace"} <= defaults.keys()
    tables = "".join(table.read_text() for table in option_tables())
    assert defaults.keys() - set(re.findall(r"^[A-Z]+\((\w+)", tables, re.MULTILINE)) == set()
    # Clang shows sizes in hexadecimal, and does not read them so.
    settings = ":".join(
        f"{key}={int(value, 16) if value.startswith('0x') else value}"
        for key, value in defaults.items()
        if value not in ("", "<null>") and key not in ("help", "verbosity")
    )
    assert_clean(program, "none", ASAN_OPTIONS=f"{settings}:verbosity=1")


def test_keys_that_cannot_work(program):
    done = run(program, "none", ASAN_OPTIONS="log_to_syslog=1")
    assert_refused(done, "ASAN_OPTIONS", "log_to_syslog", "log_path", status=125)
    assert_clean(program, "none", ASAN_OPTIONS="no_such=1")
    assert "no_such" in succeed(program, "none", ASAN_OPTIONS="no_such=1 verbosity=1").stderr


def test_help_lists_values_and_runs_the_program(program):
    done = succeed(program, "realloc", ASAN_OPTIONS="help=1:redzone=64")
    assert done.stderr.startswith("Available flags for AddressSanitizer")
    assert ("\tredzone=64\n" in done.stderr, done.stdout) == (True, "0")


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("exitcode=-1", 255),
        ("exitcode=+263", 7),
        ("exitcode=", 0),
        ("::exitcode=1,\texitcode='7'\r\nhalt_on_error=yes ", 7),
        ('strip_path_prefix="a:b c":exitcode=7', 7),
        ("log_path= exitcode=7", 7),
        ("handle_segv=exclusive:handle_abort=no:malloc_context_size=9999:exitcode=7", 7),
    ],
)
def test_syntax(program, text, status):
    assert run(program, "overflow", ASAN_OPTIONS=f"symbolize=0:{text}").returncode == status


def test_included_files(program):
    Path("cases.outer").write_bytes(b"\xef\xbb\xbfexitcode=6 # not=this\r\n\r\ninclude=inner\r\n")
    write("inner", "exitcode=7")
    options = "include=%b.outer:include_if_exists=missing"
    assert run(program, "overflow", ASAN_OPTIONS=options).returncode == 7
    assert_refused(run(program, "none", ASAN_OPTIONS="include=missing"), "missing", status=125)
    write("inner", "include=inner")
    assert_refused(run(program, "none", ASAN_OPTIONS=options), "inner", "circle", status=125)


@pytest.mark.parametrize(
    ("case", "kind", "waivers"),
    [
        ("overflow", "heap-buffer-overflow", "poison_heap=0 poison_partial=0"),
        ("global", "global-buffer-overflow", "report_globals=0 poison_partial=0"),
        ("poison", "use-after-poison", "allow_user_poisoning=0"),
        ("cookie", "heap-buffer-overflow", "poison_array_cookie=0"),
        ("size", "invalid-size-query", "check_malloc_usable_size=0"),
        ("unsigned", "undefined-behavior", "silence_unsigned_overflow=1"),
    ],
)
def test_finding_can_be_waived(program, case, kind, waivers):
    assert only_finding(program, case)["error"] == kind
    for waiver in waivers.split():
        assert_clean(program, case, ASAN_OPTIONS=waiver)


@pytest.mark.parametrize(
    ("case", "options", "kinds"),
    [
        ("alignment", "allocator_may_return_null=0", ["invalid-allocation-alignment"]),
        ("twice", "halt_on_error=0:suppress_equal_pcs=0", ["heap-buffer-overflow"] * 2),
        ("grow", "hard_rss_limit_mb=100", ["memory-limit-exceeded"]),
        ("grow", "mmap_limit_mb=100", ["memory-limit-exceeded"]),
        ("grow", "soft_rss_limit_mb=100:allocator_may_return_null=0", ["memory-limit-exceeded"]),
    ],
)
def test_finding_can_be_asked_for(program, case, options, kinds):
    assert kinds_of(findings_of(program, case, ASAN_OPTIONS=options)) == kinds


def test_soft_limit_holds_until_memory_is_freed(program):
    done = succeed(program, "grow", ASAN_OPTIONS="soft_rss_limit_mb=100:heap_profile=1")
    assert re.search(r"209715200 byte\(s\) \(99%\).*\n.* in main ", done.stderr)


@pytest.mark.parametrize(
    ("case", "options", "without", "with_"),
    [
        ("realloc", "allocator_frees_and_returns_null_on_realloc_zero=0", "0", "1"),
        ("fill", "malloc_fill_byte=1:max_malloc_fill_size=9000", "be 0 be ", "1 1 1 "),
        ("fill", "free_fill_byte=2:max_free_fill_size=100", "be 0 be ", "be 0 2 "),
        ("odd alignments", "allocator_may_return_null=1", "00", "11"),
        ("zone", "redzone=256", "1", "0"),
        ("signal stack", "use_sigaltstack=0", "1", "0"),
    ],
)
def test_what_the_program_sees(program, case, options, without, with_):
    assert succeed(program, case).stdout == without
    assert succeed(program, case, ASAN_OPTIONS=options).stdout == with_


def test_core_files_can_be_turned_off(program):
    script = f'ulimit -Sc "$(ulimit -Hc)"; {program} core'
    assert succeed("sh", "-c", script, ASAN_OPTIONS="disable_coredump=1").stdout == "0"


@pytest.mark.parametrize(
    ("case", "option", "text"),
    [
        ("code", "detect_write_exec=1", "writable-executable page"),
        ("none", "atexit=1", "bytes live in"),
        ("overflow", "print_stats=1", "bytes live in"),
        ("overflow", "sleep_before_dying=1", "Sleeping for 1 second(s) before dying"),
        ("overflow", "color=always", "\x1b["),
    ],
)
def test_extra_output(program, case, option, text):
    assert text in run(program, case, ASAN_OPTIONS=option).stderr
    assert text not in run(program, case).stderr


def test_reports_for_tools_that_parse_them(program):
    options = f"dedup_token_length=2:print_summary=0:strip_path_prefix={program.parent.name}/"
    options += ":log_path=log:log_exe_name=1:log_suffix=.txt"
    done = run(program, "overflow", ASAN_OPTIONS=options, REDZONE_FORMAT="asan")
    (log,) = Path().glob("log.cases.*.txt")
    text = log.read_text().partition('{"tool"')[0]
    assert done.returncode == -signal.SIGABRT
    assert "DEDUP_TOKEN: overflow(char volatile*)--main\n" in text
    assert re.search(r"^==cases==\d+==ERROR", text, re.MULTILINE)
    assert " cases.cpp:" in text and "SUMMARY" not in text


def test_coverage_files():
    text = """
        #include <sanitizer/coverage_interface.h>
        void early(void) {}
        void late(void) {}
        void never(void) {}
        int main(void) { early(), __sanitizer_cov_reset(), late(); }
    """
    program = build(text, "-fsanitize-coverage=func,trace-pc-guard,inline-8bit-counters,pc-table")
    assert_clean(program)
    Path("out").mkdir()
    options = "coverage=1:coverage_dir=out:cov_8bit_counters_out=counters:cov_pcs_out=pcs"
    succeed(program, ASAN_OPTIONS=options)
    (file,) = Path("out").glob("main.*.sancov")
    magic, offset = struct.unpack("2Q", file.read_bytes())
    assert magic == 0xC0BFFFFFFFFFFF64
    assert succeed("addr2line", "-fe", program, hex(offset)).stdout.startswith("late\n")
    assert sorted(Path("counters").read_bytes()) == [0, 1, 1, 1]
    assert Path("pcs").stat().st_size == 4 * 16


@pytest.mark.parametrize(("mode", "variable"), [("address", "ASAN"), ("race", "TSAN")])
def test_handlers_can_be_defended_or_hidden(mode, variable):
    text = """
        #include <signal.h>
        #include <unistd.h>
        void own(int number) { _exit(7); }
        int main(int count, char **words) {
          struct sigaction old;
          if (count > 1)
            old.sa_handler = signal(SIGSEGV, own);
          else
            sigaction(SIGSEGV, &(struct sigaction){.sa_handler = own}, &old);
          write(1, old.sa_handler == SIG_DFL ? "none" : "ours", 4);
          raise(SIGSEGV);
        }
    """
    program = build(text, f"--mode={mode}")

    def outcome(options, *way):
        done = run(program, *way, **{f"{variable}_OPTIONS": f"exitcode=9:symbolize=0:{options}"})
        return done.stdout, done.returncode

    for way in ([], ["by signal()"]):
        assert outcome("", *way) == ("ours", 7)
        assert outcome("cloak_sanitizer_signal_handlers=1", *way) == ("none", 7)
        assert outcome("handle_segv=2", *way)[1] == 9
        assert outcome("allow_user_segv_handler=0", *way)[1] == 9

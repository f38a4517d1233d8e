"""What race mode says, how it is steered, and its limits. test_races.py has the verdicts."""

import re
from pathlib import Path

import pytest
import support
from support import (
    CC,
    CLANG,
    REDZONE,
    TESTS,
    assert_clean,
    assert_refused,
    findings_in,
    findings_of,
    only_finding,
    run,
    succeed,
    write,
)

RACES = TESTS / "races"

ACCOUNT = """
    #include "races.h"
    int balance[4];
    static void deposit(void) { balance[1] += 10; next_turn(); }
    static void audit(void) { wait_turn(1); keep(balance[1]); }
    int main(void) { together(deposit, audit); puts("went on"); }
"""

# Two pairs of lines, one of them at many addresses and through two callers.
TWO_PAIRS = """
    #include "races.h"
    volatile int many[8], other;
    NOINLINE static void set(int i) { many[i] = 1; }
    static void first(void) { for (int i = 0; i < 8; i++) set(i);
      other = 1; next_turn(); }
    static void second(void) { wait_turn(1); set(0);
      for (int i = 1; i < 8; i++) set(i);
      other = 2; }
    int main(void) { together(first, second); }
"""


def build(text, *flags, name="main.c"):
    return support.build(text, "--race", "-pthread", f"-I{RACES}", *flags, name=name)


def lines_of(finding):
    return finding["location"]["line"], finding["previous"]["location"]["line"]


def test_text_shows_both_accesses_their_threads_and_the_variable():
    done = run(REDZONE, "run", "--race", f"-I{RACES}", write("main.c", ACCOUNT))
    assert (done.returncode, done.stdout) == (66, "went on\n")
    expected = [
        "^==redzone WARNING: data race",
        r"READ of size 4 at 0x\w+ on thread T2\n  at main.c:4",
        r"previous WRITE of size 4 at 0x\w+ on thread T1\n  at main.c:3",
        r"4 byte\(s\) inside .*16-byte.*balance",
        "thread T2 was started by T0.*main main.c:5",
        "thread T1 was started by T0.*main main.c:5",
        "==redzone SUMMARY: 1 data race found\n$",
    ]
    assert re.search(".*".join(expected), done.stderr, re.DOTALL), done.stderr


@pytest.mark.parametrize(
    ("setup", "region"),
    [
        ("shared = malloc(16);", {"kind": "heap", "size": 16}),
        ("int local[4]; shared = local;", {"kind": "stack", "name": "local"}),
        ("static int kept[4]; shared = kept;", {"kind": "global", "name": "kept"}),
    ],
)
def test_memory_is_named(setup, region):
    text = ACCOUNT.replace("balance[4]", "*shared").replace("balance", "shared")
    found = only_finding(build(text.replace("together", f"{setup} together")))["region"]
    assert found.items() >= region.items()


def test_one_report_for_each_pair_of_lines():
    program = build(TWO_PAIRS)
    assert sorted(map(lines_of, findings_of(program))) == [(3, 3), (8, 5)]
    assert run(program).stderr.endswith("2 data races found\n")
    assert len(findings_of(program, REDZONE_RACE_VERBOSE=1)) == 9


@pytest.mark.parametrize(
    ("variables", "status", "output"),
    [
        ({"REDZONE_RACE_NO_EXIT": 1}, 0, "went on\n"),
        ({"REDZONE_RACE_NO_EXIT": 0}, 66, "went on\n"),
        ({"TSAN_OPTIONS": "halt_on_error=1"}, 66, ""),
        ({"TSAN_OPTIONS": "exitcode=7 history_size=4"}, 7, "went on\n"),
        ({"TSAN_OPTIONS": "exitcode=7", "REDZONE_OPTIONS": "exitcode=8"}, 8, "went on\n"),
        ({"ASAN_OPTIONS": "exitcode=7"}, 66, "went on\n"),
    ],
)
def test_status(variables, status, output):
    done = run(build(ACCOUNT), **variables)
    assert (done.returncode, done.stdout) == (status, output)
    assert done.stderr.startswith("==redzone WARNING")


def test_failing_program_keeps_its_status():
    assert run(build(ACCOUNT.replace('puts("went on")', "return 5"))).returncode == 5


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ("race:audit", 0),
        ("race:depo*", 0),
        ("race:balance", 0),
        ("race:main.c", 0),
        ("race:run_body", 0),
        ("race_top:deposit", 0),
        ("race_top:run_body", 66),
        ("race:withdraw", 66),
        ("leak:audit", 66),
    ],
    ids=lambda _: "",  # an id would be in the path of the source, and match
)
def test_suppression(rule, status):
    done = run(build(ACCOUNT), REDZONE_SUPPRESSIONS=write("rules", f"{rule} # why\r\n"))
    assert (done.returncode, bool(done.stderr)) == (status, bool(status))


def test_ignored_function_is_not_checked_and_still_orders(monkeypatch):
    monkeypatch.setenv("REDZONE_IGNORELIST", str(write("ignored", "fun:deposit\nfun:publish")))
    assert_clean(build(ACCOUNT))
    text = """
        #include "races.h"
        int data, ready;
        NOINLINE void publish(void) { __atomic_store_n(&ready, 1, __ATOMIC_RELEASE); }
        static void writer(void) { data = 1; publish(); }
        static void reader(void) { while (!__atomic_load_n(&ready, __ATOMIC_ACQUIRE)); keep(data); }
        int main(void) { together(writer, reader); }
    """
    assert_clean(build(text))


@pytest.mark.parametrize("format_name", ["text", "json", "sarif", "asan"])
def test_log_in_every_format_gives_both_sides_back(format_name):
    run(build(ACCOUNT), REDZONE_FORMAT=format_name, REDZONE_OPTIONS="log_path=log")
    (log,) = Path().glob("log.*")
    (finding,) = findings_in(run(REDZONE, "report", log, "--format=json").stdout)
    assert (finding["error"], finding["previous"]["access"]) == ("data-race", "write")
    assert lines_of(finding) == (4, 3)
    page = run(REDZONE, "report", log, "--format=html").stdout
    assert "Earlier write here" in page
    assert "red zone" not in page


def test_tsans_own_report_is_read():
    source = write("main.c", ACCOUNT)
    succeed(*CLANG, "-fsanitize=thread", "-g", f"-I{RACES}", source, "-o", "theirs")
    log = write("log", run("./theirs", TSAN_OPTIONS="atexit_sleep_ms=0").stderr)
    (finding,) = findings_in(run(REDZONE, "report", log, "--format=json").stdout)
    assert lines_of(finding) == (4, 3)


def test_race_in_a_library_of_a_checked_or_a_plain_program():
    library = write("library.c", ACCOUNT.replace("main", "work"))
    flags = ("-g", "-w", "-fPIC", "-shared", "-Wl,--no-undefined", f"-I{RACES}")
    succeed(CC, "--race", *flags, library, "-o", "libwork.so")
    host = """
        #include <dlfcn.h>
        int main(void) { ((int (*)(void))dlsym(dlopen("./libwork.so", RTLD_NOW), "work"))(); }
    """
    assert lines_of(only_finding(build(host))) == (4, 3)
    succeed(*CLANG, "main.c", "-o", "plain")
    assert lines_of(only_finding(REDZONE, "exec", "--mode=race", "--", "./plain")) == (4, 3)
    assert "redzone exec" in run("./plain").stderr


def test_objects_of_two_modes_are_refused():
    succeed(CC, "--race", "-c", write("a.c", "int a(int *p) { return *p; }"))
    succeed(CC, "-c", write("b.c", "int main(int n, char **p) { return !*p; }"))
    assert_refused(run(CC, "a.o", "b.o"), "race", "address")


@pytest.mark.parametrize(
    ("name", "lines"), [("publish_by_fences.c", []), ("publish_relaxed.c", [(17, 8)])]
)
def test_verdict_is_steady_with_no_turns_taken(name, lines):
    succeed(CC, "--race", "-g", "-O2", RACES / "free" / name, "-o", "program")
    for _ in range(20):
        assert [lines_of(finding) for finding in findings_of("./program")] == lines


def test_many_primitives_at_once_are_steadily_clean():
    succeed(support.CXX, "--race", "-g", "-O2", RACES / "free" / "zoo.cpp", "-o", "program")
    for _ in range(20):
        assert_clean("./program")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_copy_of_a_busy_process_does_not_hang(level):
    succeed(CC, "--race", level, RACES / "free" / "process_copies.c", "-o", "program")
    assert_clean("./program")


def test_program_hears_of_a_race_and_has_the_last_word():
    text = """
        #include "races.h"
        #include <sanitizer/tsan_interface.h>
        static short *block;
        void __tsan_on_initialize(void) { puts("start"); }
        int __tsan_on_finalize(int has_failed) { return printf("end %d\\n", has_failed), 0; }
        void __tsan_on_report(void *report) {
          const char *kind, *name;
          int n, accesses, thread, size, is_write;
          void *address, *begin, *pcs[8];
          unsigned long extent;
          CHECK(report == __tsan_get_current_report());
          __tsan_get_report_data(report, &kind, &n, &n, &accesses, &n, &n, &n, &n, pcs, 8);
          for (int i = 0; i < accesses; i++) {
            __tsan_get_report_mop(report, i, &thread, &address, &size, &is_write, &n, pcs, 8);
            CHECK(address == block + 1 && pcs[0]);
            printf("%s T%d %d %d\\n", kind, thread, size, is_write);
          }
          __tsan_get_report_loc(report, 0, &kind, &address, &begin, &extent, &n, &n, &n, pcs, 8);
          __tsan_get_report_thread(report, 0, &n, &(uint64_t){0}, &n, &name, &thread, pcs, 8);
          printf("%s %lu %d T%d\\n", kind, extent, begin == block, thread);
        }
        static void first(void) { block[1] = 1, next_turn(); }
        static void second(void) { wait_turn(1); keep(block[1]); }
        int main(void) { block = malloc(6), together(first, second); }
    """
    done = run(support.build(text, "--race", f"-I{RACES}"))
    assert done.returncode == 0
    expected = ["start", "data-race T2 2 0", "data-race T1 2 1", "heap 6 1 T0", "end 1"]
    assert done.stdout.splitlines() == expected


def test_thousand_live_threads():
    text = """
        #include "races.h"
        enum { COUNT = 1000 };
        int config = 1, total, careless;
        pthread_mutex_t mutex;
        pthread_barrier_t barrier;
        static void *work(void *number) {
          pthread_mutex_lock(&mutex), total += config, pthread_mutex_unlock(&mutex);
          pthread_barrier_wait(&barrier);
          CHECK(total == COUNT);
          if ((long)number == 3) careless = 1, next_turn();
          if ((long)number == 997) { wait_turn(1); keep(careless); }
          return NULL;
        }
        int main(void) {
          static pthread_t threads[COUNT];
          pthread_barrier_init(&barrier, NULL, COUNT);
          for (long i = 0; i < COUNT; i++) CHECK(!pthread_create(&threads[i], 0, work, (void *)i));
          for (int i = 0; i < COUNT; i++) join(threads[i]);
          config = total = 0;
        }
    """
    finding = only_finding(build(text))
    assert (finding["thread"]["id"], finding["previous"]["thread"]["id"]) == (998, 4)


@pytest.mark.parametrize(
    ("step", "note"),
    [
        ("join(start(work))", ""),
        ("pthread_detach(start(work)), sem_wait(&done)", ""),
        ("pthread_detach(start(linger)), sem_wait(&done)", "more than 1,024 threads have ended"),
    ],
)
@pytest.mark.one_of(r"\[.*")
@pytest.mark.thinned(3)
def test_hundred_thousand_threads_in_turn(step, note):
    text = f"""
        #include "races.h"
        #include <semaphore.h>
        int count, careless;
        sem_t done;
        static void work(void) {{ count++; sem_post(&done); }}
        static void linger(void) {{ work(); volatile int last; escape(&last); last = 1; }}
        static void one(void) {{ careless = 1; next_turn(); }}
        static void other(void) {{ wait_turn(1); careless = 2; }}
        int main(void) {{
          for (int i = 0; i < {3000 if note else 100000}; i++) {step};
          together(one, other);
        }}
    """
    done = run(build(text, "-O1"), REDZONE_FORMAT="json")
    assert [lines_of(finding) for finding in findings_in(done.stderr)] == [(8, 7)]
    assert re.findall(r"note: (.*?) without", done.stderr) == [note] * bool(note)


def test_race_is_found_at_the_end_of_a_very_long_function():
    text = f"""
        #include "races.h"
        volatile int own[4200], shared;
        static void one(void) {{ {"".join(f"own[{i}] = 1; " for i in range(4200))}
          shared = 1; next_turn(); }}
        static void other(void) {{ wait_turn(1); shared = 2; }}
        int main(void) {{ together(one, other); }}
    """
    assert lines_of(only_finding(build(text))) == (5, 4)


def test_vast_mappings_take_little_memory():
    text = """
        #include <stdio.h>
        #include <sys/mman.h>
        #include <sys/resource.h>
        int main(void) {
          for (int i = 0; i < 200; i++)
            if (mmap(0, 1L << 32, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == MAP_FAILED) return 1;
          struct rusage usage;
          getrusage(RUSAGE_SELF, &usage);
          printf("%ld", usage.ru_minflt);
        }
    """
    assert int(succeed(build(text)).stdout) < 10_000  # pages


@pytest.mark.full
def test_wipe_is_announced_and_later_races_are_found():
    text = """
        #include "races.h"
        #include <stdatomic.h>
        volatile int before, after;
        static void one(void) {
          for (int i = 0; i < 1 << 28; i++) atomic_thread_fence(memory_order_release), before = i;
          after = 1; next_turn();
        }
        static void other(void) { while (!__atomic_load_n(&turn, __ATOMIC_RELAXED)) usleep(1000);
          after = 2; }
        int main(void) { together(one, other); before = 0; }
    """
    done = run(build(text, "-O1"), REDZONE_FORMAT="json")
    assert "accesses so far are forgotten" in done.stderr
    assert [lines_of(finding) for finding in findings_in(done.stderr)] == [(9, 6)]


def test_storm_of_signals():
    text = """
        #include "races.h"
        #include <signal.h>
        #include <stdatomic.h>
        static atomic_int handled;
        static __thread volatile sig_atomic_t own;
        pthread_mutex_t mutex;
        long total;
        static void handle(int number) { own++, handled++; }
        static void work(void) {
          while (handled < 5000) {
            volatile long *block = malloc(64);
            pthread_mutex_lock(&mutex), *block = total++, pthread_mutex_unlock(&mutex);
            free((void *)block);
          }
        }
        int main(void) {
          signal(SIGUSR1, handle);
          pthread_t threads[] = {start(work), start(work)};
          for (int i = 0; handled < 5000; i++) pthread_kill(threads[i % 2], SIGUSR1), usleep(10);
          join(threads[0]), join(threads[1]);
        }
    """
    assert_clean(build(text, "-O1"), timeout=60)


PRELUDE = """
    void opaque(void), escape(void *);
    static const long table[4] = {1, 2, 3, 4};
"""
TESTS_LEFT = {
    "a repeat": ("long x = *p; *q = n; return x + *p;", 2, 0),
    "a read that a write follows": ("return *p += n;", 1, 0),
    "a repeat after a call": ("*p = 1; opaque(); return *p;", 2, 0),
    "a constant": ("return table[n];", 0, 0),
    "a private local": ("volatile long x[4]; x[n] = 1; return x[0];", 0, 0),
    "one that escapes": ("long x; escape(&x); return x;", 1, 0),
    "a counted loop": ("for (long i = 0; i < n; i++) q[i] = i; return 0;", 0, 1),
    "one with gaps": ("for (long i = 0; i < n; i++) q[2 * i] = i; return 0;", 1, 0),
    "a column": ("for (long i = 0; i < 999; i++) q[n * i] = i; return 0;", 0, 1),
}


@pytest.mark.parametrize("name", TESTS_LEFT)
def test_optimisation_takes_effect(name):
    body, tests, ranges = TESTS_LEFT[name]
    source = write("f.c", f"{PRELUDE} long f(long *p, long *q, long n) {{ {body} }}")
    flags = ("--race", "-O2", "-fno-unroll-loops", "-fno-vectorize", "-S", "-emit-llvm")
    ir = succeed(CC, *flags, source, "-o", "-").stdout
    calls = [
        len(re.findall(f"call .*__redzone_race_{kind}", ir))
        for kind in ("(read|write)", "(range|strided)")
    ]
    assert calls == [tests, ranges]

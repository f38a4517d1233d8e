"""Guard mode in the conditions of production. test_other_corpus.py has its verdicts."""

import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from support import (
    CC,
    CLANG,
    REDZONE,
    assert_clean,
    findings_in,
    need,
    only_finding,
    run,
    succeed,
    write,
)

EVERY = "sample_rate=1"

STALE = """
    #include <stdio.h>
    #include <stdlib.h>
    int main(void) {
      for (int i = 0; i < 3; i++) {
        volatile int *block = malloc(20);
        block[1] = 7;
        free((void *)block);
        printf("%d", block[1]);
      }
    }
"""

# It prints how many of its blocks were sampled, and how many of those lay against the left page.
COUNTING = """
    #include <malloc.h>
    #include <stdio.h>
    #include <stdlib.h>
    int main(int count, char **words) {
      int sampled = 0, left = 0;
      for (int i = 0; i < 200000; i++) {
        char *block = malloc(1);
        if (malloc_usable_size(block) == 1) sampled++, left += (long)block % 4096 == 0;
        if (count == 1) free(block);
      }
      printf("%d %d", sampled, left);
    }
"""


def plain(text, *flags):
    succeed(*CLANG, "-g", "-w", "-pthread", *flags, write("main.c", text), "-o", "main")
    return "./main"


@pytest.fixture(scope="module")
def library():
    return succeed(REDZONE, "--guard-library").stdout.strip()


@pytest.fixture
def guarded(library):
    def run_guarded(*command, options=EVERY, **variables):
        return run(*command, LD_PRELOAD=library, REDZONE_OPTIONS=options, **variables)

    return run_guarded


def rendered(*logs):
    return findings_in(run(REDZONE, "report", *logs, "--format=json").stdout)


def test_exec_explains_with_three_stacks():
    command = (REDZONE, "exec", "--mode=guard", "--", plain(STALE))
    finding = only_finding(*command, REDZONE_OPTIONS=EVERY)
    places = finding["region"]["allocated"], finding["region"]["freed_at"], finding["location"]
    assert (finding["error"], [place["line"] for place in places]) == ("use-after-free", [5, 7, 8])
    assert run(*command, REDZONE_OPTIONS=EVERY).returncode == 128 + signal.SIGSEGV


def test_link_infers_the_mode_and_the_code_is_unchanged():
    source = write("main.c", STALE)
    succeed(CC, "--mode=guard", "-O2", "-c", source)
    succeed(CC, "main.o", "-o", "main")
    assert '"mode":"guard"' in run("./main", REDZONE_OPTIONS=EVERY).stderr
    ours, theirs = (
        succeed(*compiler, "-O2", "-S", source, "-o-").stdout.partition(".Lfunc_end")[0]
        for compiler in ([CC, "--mode=guard"], CLANG)
    )
    assert ours == theirs


def test_fleet_is_grouped_with_counts(guarded):
    program = plain(STALE)
    for _ in range(5):
        done = guarded(program, options=f"{EVERY}:log_path=log")
        assert (done.returncode, done.stderr) == (-signal.SIGSEGV, "")
    assert [finding["occurrences"] for finding in rendered(*Path().glob("log.*"))] == [5]


def test_recoverable_reports_once_and_goes_on(guarded):
    done = guarded(plain(STALE), options=f"{EVERY}:recoverable=1")
    assert (done.returncode, done.stdout, done.stderr.count("==redzone")) == (0, "777", 1)


@pytest.mark.parametrize("ending", ["free(block);", ""])
@pytest.mark.parametrize("index", [-1, 13])
def test_write_into_the_slack_is_found(guarded, index, ending):
    text = f"""
        #include <stdlib.h>
        int main(void) {{ char *volatile block = malloc(13); block[{index}] = 0; {ending} }}
    """
    (finding,) = rendered(write("log", guarded(plain(text)).stderr))
    offset = int(finding["address"], 16) - int(finding["region"]["begin"], 16)
    assert (finding["error"], offset) == ("heap-buffer-overflow", index)


def test_rate_sides_and_slots(guarded):
    def counts(*arguments, **variables):
        return [*map(int, guarded(program, *arguments, **variables).stdout.split())]

    program = plain(COUNTING)
    assert 20 < counts(options="")[0] < 70
    sampled, left = counts(options="", SCUDO_OPTIONS="GWP_ASAN_SampleRate=100:quarantine_size_kb=1")
    assert 1800 < sampled < 2200
    assert 0.4 < left / sampled < 0.6
    assert counts("keep")[0] == 16
    assert counts("keep", SCUDO_OPTIONS="GWP_ASAN_MaxSimultaneousAllocations=40")[0] == 40
    assert counts(SCUDO_OPTIONS="GWP_ASAN_Enabled=false") == [0, 0]


@pytest.mark.parametrize("install", ["signal(SIGSEGV, handle)", "sigaction(SIGSEGV, &action, 0)"])
def test_programs_handler_gets_every_fault(guarded, install):
    text = f"""
        #include <setjmp.h>
        #include <signal.h>
        #include <stdlib.h>
        #include <unistd.h>
        static sigjmp_buf back;
        static int faults;
        static void handle(int number) {{ write(1, "h", 1); if (!faults++) siglongjmp(back, 1); }}
        int main(void) {{
          struct sigaction action = {{.sa_handler = handle}};
          {install};
          if (sigaction(SIGSEGV, 0, &action) || action.sa_handler != handle) return 3;
          if (!sigsetjmp(back, 1)) *(volatile int *)8 = 0;
          volatile char *block = malloc(1);
          free((void *)block);
          return *block;
        }}
    """
    done = guarded(plain(text))
    assert (done.returncode, done.stdout, done.stderr.count("==redzone")) == (-11, "hh", 1)


@pytest.mark.parametrize("crash", ["*(volatile int *)8 = 0", "raise(SIGSEGV)"])
def test_other_crash_is_as_it_was(guarded, crash):
    done = guarded(plain(f"#include <signal.h>\nint main(void) {{ {crash}; }}"))
    assert (done.returncode, done.stderr) == (-signal.SIGSEGV, "")


def test_starts_no_process(library):
    trace = ("strace", "-f", "-o", "calls", "-e", "trace=process", "-E", f"LD_PRELOAD={library}")
    assert "use-after-free" in run(*trace, plain(STALE), REDZONE_OPTIONS=EVERY).stderr
    assert [line for line in Path("calls").read_text().splitlines() if "clone" in line] == []


def test_setuid_program_ignores_the_environment():
    if os.geteuid():
        pytest.skip("only root can make a program that runs as another user")
    succeed(CC, "--mode=guard", "-w", write("main.c", STALE), "-o", "main")
    assert run("./main", REDZONE_OPTIONS="nonsense=1").returncode == 125
    shutil.chown("main", 65534)
    os.chmod("main", 0o4755)
    if os.statvfs(".").f_flag & os.ST_NOSUID:
        pytest.skip("this file system ignores setuid")
    assert run("./main", REDZONE_OPTIONS="nonsense=1").returncode in (0, -signal.SIGSEGV)


def test_threads_that_allocate_fork_and_take_signals(guarded):
    text = """
        #include <pthread.h>
        #include <signal.h>
        #include <stdlib.h>
        #include <string.h>
        #include <sys/wait.h>
        #include <unistd.h>
        static void *_Atomic shared;
        static void nothing(int number) {}
        static void *work(void *unused) {
          for (int i = 0, status; i < 3000; i++) {
            char *block = calloc(1, i % 300 + 1);
            if (block[i % 300]) abort();
            block = memset(realloc(block, i * 5 + 1), 1, i * 5 + 1);
            free(__c11_atomic_exchange(&shared, block, __ATOMIC_ACQ_REL));
            if (i % 200) continue;
            kill(getpid(), SIGUSR1);
            pid_t child = fork();
            if (!child) free(strdup("x")), _exit(0);
            if (waitpid(child, &status, 0) != child || status) abort();
          }
          return unused;
        }
        int main(void) {
          pthread_t threads[8];
          signal(SIGUSR1, nothing);
          for (int i = 0; i < 8; i++) pthread_create(&threads[i], 0, work, 0);
          for (int i = 0; i < 8; i++) pthread_join(threads[i], 0);
        }
    """
    done = guarded(plain(text), timeout=120)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("slots", [16, 4096])
def test_git_and_python_run_with_every_block_sampled(library, slots):
    options = f"{EVERY}:max_simultaneous_allocations={slots}"
    guarded = {"LD_PRELOAD": library, "REDZONE_OPTIONS": options}
    script = """if True:
        import concurrent.futures, hashlib, json, re, subprocess, zlib
        def work(n): return len(zlib.compress(json.dumps([*range(n)]).encode()))
        print(sum(concurrent.futures.ThreadPoolExecutor(4).map(work, range(200))))
        print(subprocess.check_output(["echo", hashlib.sha256(b"x").hexdigest()]))
    """
    command = (sys.executable, "-c", script)
    assert assert_clean(*command, **guarded).stdout == succeed(*command).stdout

    git = (need("git"), "-c", "user.name=test", "-c", "user.email=test@example.com")
    write("file", "text\n" * 1000)
    for words in ("init -q -b main", "add file", "commit -q -m first", "gc -q", "fsck"):
        assert_clean(*git, *words.split(), **guarded)
    assert "1000 insertions" in assert_clean(*git, "show", "--stat", **guarded).stdout

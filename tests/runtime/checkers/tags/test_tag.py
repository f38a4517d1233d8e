"""Modes tag and mte: what is sure to be caught, what is said, and forks with a shared heap."""

import json
import re
from pathlib import Path

import pytest
from support import (
    AARCH64,
    CC,
    CLANG,
    OVERFLOW,
    REDZONE,
    assert_clean,
    assert_refused,
    build,
    emulated,
    findings_in,
    findings_of,
    only_finding,
    run,
    succeed,
    write,
)

from redzone.toolchain.find import find_toolchain

BUILDS = {"x86": ["--mode=tag"], "tbi": ["--mode=tag", AARCH64], "mte": ["--mode=mte", AARCH64]}
each_build = pytest.mark.parametrize("flags", BUILDS.values(), ids=BUILDS)

STALE = """
    #include <stdlib.h>
    int main(void) {
      volatile int *block = malloc(20);
      free((void *)block);
      return block[1];
    }
"""


def run_source(text, flags, *arguments, **variables):
    return run(REDZONE, "run", "-w", *flags, write("main.c", text), "--", *arguments, **variables)


@each_build
def test_text_names_the_cause_and_the_tags(flags):
    done = run_source(STALE, flags)
    expected = [
        "^==redzone ERROR: use-after-free\nREAD",
        "at main.c:5",
        r"4 byte\(s\) inside a 20-byte region",
        "freed at main.c:4",
        "allocated at main.c:3",
        r"the pointer has tag \w\w, and the memory 00. Tags nearby: (\w\w ){4}\[00]",
    ]
    assert re.search(".*".join(expected), done.stderr, re.DOTALL), done.stderr
    assert done.returncode == 99


@each_build
def test_neighbours_and_successors_never_share_a_tag(flags):
    text = """
        #include <stdint.h>
        #include <stdlib.h>
        #ifdef __aarch64__
        #define TAG_BITS (0xffUL << 56)
        #else
        #define TAG_BITS (0xfUL << 36)
        #endif
        enum { COUNT = 3000, PLACES = 1 << 22 };
        static uintptr_t blocks[COUNT], latest[PLACES];
        int main(void) {
          long reused = 0;
          for (int round = 0; round < 60; round++) {
            for (int i = 0; i < COUNT; i++) {
              uintptr_t new = blocks[i] = (uintptr_t)malloc(40), *old = &latest[new / 16 % PLACES];
              if (!(new & TAG_BITS) || *old == new || (i && new - blocks[i - 1] == 64)) return 1;
              reused += *old != 0;
              *old = new;
            }
            for (int i = 0; i < COUNT; i++) free((void *)blocks[i]);
          }
          return reused < COUNT;
        }
    """
    assert_clean(*emulated(build(text, *flags)))


@pytest.mark.parametrize("flags", [BUILDS["x86"], BUILDS["tbi"]], ids=["x86", "tbi"])
def test_exact_to_the_byte_at_every_size_width_and_position(flags):
    text = """
        #include <sanitizer/hwasan_interface.h>
        #include <stdlib.h>
        typedef long wide __attribute__((vector_size(16)));
        #define TRY(type, step) for (int at = 0; at + sizeof(type) <= size + past; at += step) { \\
            typedef type __attribute__((aligned(step))) loose; *(volatile loose *)(block + at); }
        int main(int count, char **words) {
          int past = count > 1 ? 16 : 0;
          for (int size = past ? 21 : 1; size < (past ? 22 : 70); size++) {
            char *block = malloc(size);
            if (__hwasan_test_shadow(block, size + 9) != size) return 3;
            TRY(char, 1)
            TRY(short, 2)
            TRY(int, 4)
            TRY(long, 8)
            TRY(wide, 16)
            TRY(long, 1)
            TRY(wide, 1)
          }
        }
    """
    program = build(text, *flags)
    assert_clean(*emulated(program))
    done = run(*emulated(program), "past", REDZONE_OPTIONS="halt_on_error=0:log_path=log")
    findings = findings_in(run(REDZONE, "report", *Path().glob("log.*"), "--format=json").stdout)
    firsts = [(f["size"], int(f["address"], 16) - int(f["region"]["begin"], 16)) for f in findings]
    assert firsts == [(1, 21), (2, 20), (4, 20), (8, 16), (16, 16), (8, 14), (16, 6)]
    assert done.returncode == 99


@pytest.mark.parametrize("flags", [BUILDS["x86"], BUILDS["tbi"]], ids=["x86", "tbi"])
def test_program_tags_its_own_pool(flags):
    text = """
        #include <sanitizer/hwasan_interface.h>
        #include <stdlib.h>
        int main(int count, char **words) {
          char *pool = __hwasan_tag_pointer(malloc(64), 0);
          __hwasan_tag_memory(pool, 3, 32);
          __hwasan_tag_memory(pool + 32, 4, 32);
          volatile char *first = __hwasan_tag_pointer(pool, 3);
          first[30 + count] = 0;
        }
    """
    program = build(text, *flags)
    assert_clean(*emulated(program))
    done = run(*emulated(program), "past", HWASAN_OPTIONS="exitcode=5:log_path=log")
    (finding,) = findings_in(run(REDZONE, "report", *Path().glob("log.*"), "--format=json").stdout)
    assert (done.returncode, finding["tags"]["pointer"], finding["tags"]["memory"]) == (5, 3, 4)


def test_known_check_is_dropped_only_until_something_may_free():
    text = """
        #include <stdlib.h>
        __attribute__((noinline)) void release(void *p) { free(p); }
        __attribute__((noinline)) int use(int *p, int *q) {
          *p = 1, *q = 2;
          int seen = *p;
          release(p);
          return seen + *p;
        }
        int main(void) { return use(malloc(4), malloc(4)); }
    """
    assert only_finding(build(text, "--mode=tag", "-O2"))["location"]["line"] == 7
    ir = succeed(CC, "-fsanitize=hwaddress", "-O2", "-S", "-emit-llvm", "main.c", "-o-").stdout
    assert len(re.findall("call .*__redzone_tag_access", ir)) == 3


def test_child_of_clone_has_a_heap_of_its_own():
    text = """
        #define _GNU_SOURCE
        #include <pthread.h>
        #include <sched.h>
        #include <signal.h>
        #include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        static void *idle(void *unused) { for (;;) pause(); }
        static int child(void *number) {
          free(malloc(9));
          return ++*(volatile int *)number;
        }
        int main(void) {
          int *number = malloc(sizeof *number), status;
          char *stack = malloc(1 << 18);
          *number = 6;
          pthread_create(&(pthread_t){0}, NULL, idle, NULL);
          waitpid(clone(child, stack + (1 << 18), SIGCHLD, number), &status, 0);
          return WEXITSTATUS(status) != 7 || *number != 6;
        }
    """
    assert_clean(build(text, "--mode=tag"))


def test_fork_with_threads_running_gives_the_child_a_heap_of_its_own():
    text = """
        #include <pthread.h>
        #include <stdatomic.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        static atomic_int stop;
        static volatile long *far_apart[2], *own, outside;
        static void *count(void *unused) {
          while (!stop) far_apart[0][0]++, outside++, far_apart[1][1 << 17]++;
          return unused;
        }
        static void *use_streams(void *unused) {
          for (FILE *file; !stop; fclose(file)) fprintf(file = fopen("/dev/null", "w"), "%d", 1);
          return unused;
        }
        int main(int argc, char **argv) {
          for (int i = 0; i < 2; i++) far_apart[i] = calloc(1, 2 << 20);
          own = malloc(8);
          pthread_t threads[2];
          pthread_create(&threads[0], 0, count, 0), pthread_create(&threads[1], 0, use_streams, 0);
          for (int round = 0, status; round < 30; round++) {
            *own = round;
            if (round == 20) closefrom(100);
            if (!fork()) {
              long first = far_apart[0][0], last = far_apart[1][1 << 17];
              int is_whole = first >= outside && outside >= last && first - last <= 1;
              usleep(1000);
              is_whole &= *own == round && far_apart[0][0] == first;
              *own = -1;
              if (!fork()) *own = -2, _exit(0);
              wait(NULL);
              _exit(argc > 1 ? own[1] : !is_whole || *own != -1);
            }
            *own = 1000;
            if (wait(&status) < 0 || status || *own != 1000) return WEXITSTATUS(status) ?: 2;
          }
          stop = 1;
        }
    """
    program = build(text, "--mode=tag", "-O1")
    assert_clean(program, timeout=60)
    assert only_finding(program, "overflow")["error"] == "heap-buffer-overflow"


def test_fork_cuts_no_sleep_of_another_thread_short():
    text = """
        #include <errno.h>
        #include <poll.h>
        #include <pthread.h>
        #include <semaphore.h>
        #include <signal.h>
        #include <stdatomic.h>
        #include <stdlib.h>
        #include <sys/epoll.h>
        #include <sys/socket.h>
        #include <sys/wait.h>
        #include <unistd.h>
        enum { WAYS = 8 };
        static int ends[2], set;
        static sem_t never;
        static sigset_t none;
        static int rest(long way) {
          struct timespec now, brief = {0, 200000};
          struct epoll_event event;
          clock_gettime(CLOCK_REALTIME, &now), now.tv_sec++;
          switch (way) {
          case 0: return usleep(50);
          case 1: return poll(0, 0, 1);
          case 2: return select(0, 0, 0, 0, &(struct timeval){0, 300});
          case 3: return epoll_wait(set, &event, 1, 2);
          case 4: return sem_timedwait(&never, &now);
          case 5: return recv(ends[0], &event, 1, 0);
          case 6: return sigtimedwait(&none, 0, &brief);
          default: return pause();
          }
        }
        static void *keep_resting(void *way) {
          while (rest((long)way) >= 0 || errno != EINTR) free(malloc(8));
          _exit(10 + (long)way);
        }
        int main(void) {
          set = epoll_create(1);
          socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
          setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){1}, 16);
          pthread_t thread;
          for (long way = 0; way < WAYS; way++)
            pthread_create(&thread, 0, keep_resting, (void *)way);
          for (int round = 0; round < 40; round++) fork() ? wait(0) : (_exit(0), 0);
        }
    """
    assert_clean(build(text, "--mode=tag", "-O1"), timeout=60)


def test_library_in_a_plain_program():
    flags = ("-g", "-fPIC", "-shared", "-Wl,--no-undefined")
    succeed(CC, "--mode=tag", *flags, write("a.c", OVERFLOW.replace("main", "work")), "-o", "a.so")
    succeed(*CLANG, write("main.c", "int work(int); int main() { work(1); }"), "./a.so")
    assert len(findings_of(REDZONE, "exec", "--mode=tag", "--", "./a.out")) == 1


@pytest.mark.parametrize(
    ("way", "kind"),
    [
        ("sync", "use-after-free"),
        ("ASYNC", "tag-mismatch"),
        ("asymm", "use-after-free|tag-mismatch"),
    ],
)
def test_mte_preloaded_into_a_plain_program(way, kind):
    plain = find_toolchain(machine="aarch64").command()
    succeed(*plain, "-g", write("main.c", STALE), "-o", "plain")
    command = (REDZONE, "exec", "--mode=mte", "--", "./plain")
    done = run(*command, REDZONE_OPTIONS=f"mte_mode={way}", REDZONE_FORMAT="json")
    (finding,) = findings_in(done.stderr)
    assert re.fullmatch(kind, finding["error"])
    assert ("unknown address" in finding.get("message", "")) == ("address" not in finding)
    assert done.returncode == 99


def test_mte_checks_no_access_in_code():
    source = write("f.c", "int f(int *p) { return *p; }")
    code = succeed(CC, "-fsanitize=memtag", AARCH64, "-O2", "-S", source, "-o-").stdout
    assert re.findall(r"^\t([a-z]\w*)", code, re.MULTILINE) == ["ldr", "ret"]


def test_refusals_give_the_reason():
    source = write("main.c", "int main(void) {}")
    assert_refused(run(CC, "--mode=mte", source), "aarch64", "--target")
    assert_refused(run(CC, "--race", AARCH64, source), "race", "x86_64")
    without = run(REDZONE, "run", *BUILDS["mte"], source, QEMU_CPU="cortex-a72")
    assert_refused(without, "no MTE", status=125)
    mistyped = run(REDZONE, "run", *BUILDS["mte"], source, REDZONE_OPTIONS="mte_mode=fast")
    assert_refused(mistyped, '"sync", "async", "asymm"', status=125)


@pytest.mark.full
def test_doctor_says_why_mte_does_not_work_here():
    emulated(build("int main(void) {}", AARCH64))  # which installs qemu
    said = json.loads(succeed(REDZONE, "doctor", "--json").stdout)
    modes = said["modes"]
    assert all(verdict["available"] for verdict in said["targets"]["aarch64-linux-gnu"].values())
    assert [name for name, verdict in modes.items() if not verdict["available"]] == ["mte"]
    assert "--target=aarch64-linux-gnu" in modes["mte"]["reason"]
    assert modes["address"] == {"available": True, "reason": ""}
    assert "strict aliasing" in said["languages"]["d"]["type"]["reason"]

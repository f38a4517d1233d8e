"""A freed block stays out of use wherever its pointer lies, and scans need nothing special."""

import pytest
from support import assert_clean, build, findings_of, kinds_of, need, only_finding, run, succeed

PREAMBLE = """
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <pthread.h>
    #include <semaphore.h>
    #include <signal.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/mman.h>
    #include <sys/resource.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    typedef char *volatile cell;
    cell scratch;
    void *map(size_t size, int protection, int flags) {
      return mmap(0, size, protection, flags | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    }
    void use_up_descriptors(void) { setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}); }
    __attribute__((noinline)) void churn(void) {
      for (int i = 0; i < 200000; i++) free(scratch = malloc(100));
    }
    __attribute__((noinline)) void put_freed_block(cell *place) { free(*place = malloc(100)); }
    // If the block is reused, it is live at the end.
    __attribute__((noinline)) void fill_heap(void) {
      churn();
      for (int i = 0; i < 60000; i++) *(char **)(scratch = malloc(100)) = 0;
    }
    void try_in(cell *place) { put_freed_block(place), fill_heap(), **place = 1; }
"""

PLACES = {
    "global without descriptors": "static cell it; use_up_descriptors(); try_in(&it);",
    "thread-local": "static _Thread_local cell it; try_in(&it);",
    "mapping": "try_in((cell *)map(1 << 20, 3, MAP_PRIVATE) + 70000);",
    "shared mapping": "try_in(map(4096, 3, MAP_SHARED));",
    "middle of a vast mapping": "try_in((cell *)map(8L << 30, 3, MAP_PRIVATE) + (1 << 29));",
    "middle of a vast block": "try_in((cell *)malloc(900 << 20) + (50 << 20));",
    "committed reservation": """
        char *all = map(1L << 36, PROT_NONE, MAP_PRIVATE);
        mprotect(all + (1L << 35), 8192, 3);
        try_in((cell *)(all + (1L << 35)));""",
    "moved mapping": "try_in(mremap(map(4096, 3, MAP_PRIVATE), 4096, 1 << 20, MREMAP_MAYMOVE));",
    "break": "try_in(sbrk(4096));",
    "other thread's stack": """
        pthread_t thread;
        void *wait_and_use(void *);
        sem_init(&is_freed, 0, 0), sem_init(&is_filled, 0, 0);
        pthread_create(&thread, 0, wait_and_use, 0);
        sem_wait(&is_freed), fill_heap(), sem_post(&is_filled), pthread_join(thread, 0);""",
}
WAITER = """
    sem_t is_freed, is_filled;
    void *wait_and_use(void *unused) {
      cell it = malloc(100);
      free(it);
      for (int i = 0; i < 300; i++) free(scratch = malloc(8));
      sem_post(&is_freed), sem_wait(&is_filled), *it = 1;
      return 0;
    }
"""


@pytest.mark.parametrize("place", PLACES)
def test_pointer_keeps_its_block_from(place):
    program = build(f"{PREAMBLE}{WAITER}int main(void) {{ {PLACES[place]} }}", "-O1", "-pthread")
    assert "use-after-free" in run(program).stderr


def test_malloc_and_free_make_only_an_allocators_system_calls():
    text = "int main(void) { map(1 << 20, 3, MAP_PRIVATE), sync(), fill_heap(), _exit(0); }"
    log = succeed(need("strace"), build(PREAMBLE + text)).stderr.partition("\nsync()")[2]
    calls = {line.partition("(")[0] for line in log.splitlines()[1:-1]}
    assert "futex" in calls
    assert calls <= {"brk", "futex", "madvise", "getpid", "exit_group"}


def test_memory_may_vanish_during_sweeps():
    text = """
        _Atomic int is_over;
        void *disturb(void *unused) {
          while (!is_over) {
            char *pages = memset(map(1 << 16, 3, MAP_PRIVATE), 1, 1 << 16);
            mprotect(pages, 8192, PROT_NONE), munmap(pages, 1 << 16);
            dlclose(dlopen("libresolv.so.2", RTLD_NOW));
          }
          return 0;
        }
        int main(void) {
          pthread_t thread;
          pthread_create(&thread, 0, disturb, 0);
          for (int i = 0; i < 20; i++) churn();
          is_over = 1;
          pthread_join(thread, 0);
        }
    """
    assert_clean(build(PREAMBLE + text, "-pthread"))


@pytest.mark.parametrize("size", [16384, 200000])
def test_pinned_blocks_give_their_memory_back_and_keep_their_stacks(size):
    text = """
        __attribute__((noinline)) char *make(void) { return memset(malloc(SIZE), 1, SIZE); }
        enum { COUNT = (1 << 30) / SIZE };
        int main(void) {
          static cell log[COUNT];
          for (int i = 0; i < COUNT; i++) free(log[i] = make());
          struct rusage usage;
          getrusage(RUSAGE_SELF, &usage);
          if (usage.ru_maxrss > 256 << 10) return 0;
          scratch = (char *)(long)log[COUNT / 20][7];
          scratch = (char *)(long)log[COUNT - COUNT / 8][7];
          free(log[COUNT / 5]);
          memset((void *)log, 0, sizeof log);
          for (int i = 0; i < COUNT; i++) {
            char *zeroed = scratch = calloc(SIZE, 1);
            if (zeroed[0] || zeroed[SIZE / 2] || zeroed[SIZE - 1]) *(cell *)0 = 0;
            free(memset(zeroed, 1, SIZE));
          }
        }
    """
    program = build(PREAMBLE + text, f"-DSIZE={size}")
    findings = findings_of(program, REDZONE_OPTIONS="halt_on_error=0")
    assert kinds_of(findings) == ["use-after-free", "use-after-free", "double-free"]
    assert all(f["region"]["allocation_stack"][0]["function"] == "make" for f in findings)


def test_leak_check_needs_no_descriptor():
    text = """
        int main(int count, char **words) {
          cell *raw = (cell *)syscall(SYS_mmap, 0, 1L << 32, 3, 0x4022, -1, 0) + (1 << 28);
          static _Thread_local cell local;
          *raw = malloc(1), local = malloc(2), scratch = malloc(77);
          scratch = count > 1 ? 0 : scratch;
          use_up_descriptors();
        }
    """
    program = build(PREAMBLE + text)
    assert_clean(program)
    done = run(program, "leak")
    assert done.returncode == 1
    assert "memory-leak" in done.stderr


def test_leak_check_that_cannot_tell_fails():
    text = """
        sem_t is_deaf;
        void *hide(void *unused) {
          syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(long){-1}, 0, 8);
          volatile long hidden = ~(long)malloc(8);
          sem_post(&is_deaf);
          explicit_bzero(alloca(1 << 16), 1 << 16);
          for (;;) pause();
        }
        int main(void) {
          pthread_t thread;
          sem_init(&is_deaf, 0, 0), pthread_create(&thread, 0, hide, 0), sem_wait(&is_deaf);
          usleep(100000);
        }
    """
    done = run(build(PREAMBLE + text, "-pthread"))
    assert done.returncode == 125
    assert "cannot check for leaks" in done.stderr


def test_leaks_of_many_ended_threads():
    text = """
        pthread_barrier_t all;
        void *lose(void *unused) {
          cell lost = malloc(77);
          pthread_barrier_wait(&all);
          return 0;
        }
        int main(void) {
          pthread_t threads[300];
          pthread_attr_t small;
          pthread_attr_init(&small), pthread_attr_setstacksize(&small, 1 << 16);
          pthread_barrier_init(&all, 0, 300);
          for (int i = 0; i < 300; i++) pthread_create(&threads[i], &small, lose, 0);
          for (int i = 0; i < 300; i++) pthread_join(threads[i], 0);
        }
    """
    assert only_finding(build(PREAMBLE + text, "-pthread"))["count"] == 300

"""What counts as a pointer to a block, by LSan's options and by what the program has done."""

import pytest
from support import CC, assert_clean, findings_of, kinds_of, only_finding, run, succeed, write

CASES = """
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <pthread.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/mman.h>
    #include <ucontext.h>
    #include <unistd.h>
    #include <sanitizer/asan_interface.h>
    #include <sanitizer/lsan_interface.h>
    #define CASE(name) if (!strcmp(words[1], name))
    void *global, *pair[2];
    _Thread_local void *own;
    void *produce(void *unused) { return malloc(77); }
    void *idle(void *unused) { return 0; }
    void lose(void) { void *volatile lost = malloc(77); }
    __attribute__((no_sanitize("address"))) void run_fiber(void) {
      char stack[1 << 18];
      ucontext_t caller, fiber;
      getcontext(&fiber);
      fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack / 2};
      fiber.uc_link = &caller;
      makecontext(&fiber, lose, 0), swapcontext(&caller, &fiber);
    }
    void await_end(pthread_t thread) {
      for (clockid_t clock; !pthread_getcpuclockid(thread, &clock);) usleep(1000);
    }
    int main(int count, char **words) {
      void *local = 0;
      pthread_t thread;
      CASE("global") global = malloc(77);
      CASE("local") local = malloc(77);
      CASE("thread-local") own = malloc(77);
      CASE("key") {
        pthread_key_t key;
        pthread_key_create(&key, 0), pthread_setspecific(key, malloc(77));
      }
      CASE("unaligned") local = malloc(77), memcpy((char *)pair + 1, &local, 8);
      CASE("poisoned")
        *(void **)(global = malloc(8)) = malloc(77), ASAN_POISON_MEMORY_REGION(global, 8);
      CASE("region") {
        void **page = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        __lsan_register_root_region(page, 4096);
        *page = malloc(77);
        if (count > 2) __lsan_unregister_root_region(page, 4096);
      }
      CASE("result") {
        pthread_create(&thread, 0, produce, 0), await_end(thread);
        if (count > 2) *words[2] == 'j' ? pthread_join(thread, 0) : pthread_detach(thread);
      }
      CASE("join") {
        for (int i = 0; i < 99; i++) { // each has the handle of the last
          pthread_create(&thread, 0, idle, 0);
          while (pthread_tryjoin_np(thread, 0)) {}
        }
        if (count > 2) pthread_join(thread, 0);
      }
      CASE("join detached") {
        pthread_create(&thread, 0, (void *)pause, 0), pthread_detach(thread);
        pthread_join(thread, 0);
      }
      CASE("closed") {
        void *library = dlopen("./plugin.so", RTLD_NOW);
        ((void (*)(void))dlsym(library, "lose"))(), dlclose(library);
      }
      CASE("fiber") return run_fiber(), 0;
      CASE("enable") __lsan_enable();
      CASE("unregister") __lsan_unregister_root_region(pair, 8);
      exit(&local == global);
    }
"""
ONLY_LASTING = "use_stacks=0:use_registers=0"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("roots") / "cases"
    succeed(CC, "-g", "-w", "-x", "c", "-", "-o", path, stdin=CASES)
    return path


def leaks(*command, options=""):
    return [f["size"] for f in findings_of(*command, LSAN_OPTIONS=f"{ONLY_LASTING}:{options}")]


@pytest.mark.parametrize(
    ("case", "key"),
    [
        ("global", "use_globals"),
        ("local", "use_stacks"),
        ("thread-local", "use_tls"),
        ("key", "use_tls"),
        ("unaligned", "use_unaligned"),
        ("poisoned", "use_poisoned"),
        ("region", "use_root_regions"),
    ],
)
def test_kind_of_root(program, case, key):
    assert leaks(program, case, options=f"{key}=1") == []
    assert 77 in leaks(program, case, options=f"{key}=0")


def test_region_that_is_unregistered_is_no_root(program):
    assert leaks(program, "region", "unregister") == [77]


def test_result_of_a_thread_is_a_root_while_it_can_be_joined(program):
    assert leaks(program, "result") == []
    assert leaks(program, "result", "join") == leaks(program, "result", "detach") == [77]


def test_stack_of_a_fiber_ends_with_main(program):
    assert only_finding(program, "fiber")["size"] == 77


def test_invalid_join(program):
    assert_clean(program, "join")
    assert "already joined" in only_finding(program, "join", "again")["message"]
    assert "detached" in only_finding(program, "join detached")["message"]
    assert_clean(program, "join detached", LSAN_OPTIONS="detect_invalid_join=0")


@pytest.mark.parametrize("case", ["enable", "unregister"])
def test_unmatched_call(program, case):
    assert kinds_of(findings_of(program, case)) == ["interface-misuse"]


def test_rule_for_a_library_that_has_been_closed(program):
    text = "void *malloc(unsigned long); void lose(void) { malloc(77); }"
    succeed(CC, "-w", "-shared", "-fPIC", write("plugin.c", text), "-o", "plugin.so")
    options = f"suppressions={write('rules', 'leak:^<unknown module>$')}"
    assert (leaks(program, "closed"), leaks(program, "closed", options=options)) == ([77], [])
    assert leaks(program, "local", options=options) == [77]
    done = run(program, "closed", LSAN_OPTIONS=f"{ONLY_LASTING}:{options}:print_suppressions=1")
    assert "1 leak:^<unknown module>$" in done.stderr

"""Programs that use <sanitizer/*.h> behave as they do under ASan."""

from pathlib import Path

import pytest
from support import CC, CLANG, assert_clean, build, only_finding, run, succeed, write

PREAMBLE = """
    #include <assert.h>
    #include <stdint.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sanitizer/allocator_interface.h>
    #include <sanitizer/asan_interface.h>
    #include <sanitizer/lsan_interface.h>
    #if !__has_feature(address_sanitizer)
    #error
    #endif
    void *volatile kept;
    __attribute__((noinline)) void lose(void) {
      for (int i = 0; i < 9; i++) kept = malloc(5);
      kept = 0;
    }
"""
VALID = {
    "poisoning": """
        int main(void) {
          char *p = malloc(64);
          ASAN_POISON_MEMORY_REGION(p + 13, 51);
          assert(__asan_region_is_poisoned(p, 64) == p + 13 && !__asan_address_is_poisoned(p + 12));
          ASAN_UNPOISON_MEMORY_REGION(p, 64);
          assert(!__asan_region_is_poisoned(p, 64));
          free(p);
        }
    """,
    "poison on the stack of a thread that has ended": """
        #include <pthread.h>
        __attribute__((no_sanitize("address"))) void *work(void *unused) {
          char local[64];
          assert(!__asan_region_is_poisoned(local, 64));
          ASAN_POISON_MEMORY_REGION(local, 64);
          return unused;
        }
        int main(void) {
          for (pthread_t thread, i = 0; i < 2; i++)
            pthread_create(&thread, 0, work, 0), pthread_join(thread, 0);
        }
    """,
    "containers": """
        #define find_bad __sanitizer_contiguous_container_find_bad_address
        #define find_bad_in_deque __sanitizer_double_ended_contiguous_container_find_bad_address
        #define annotate_deque __sanitizer_annotate_double_ended_contiguous_container
        #define verify_deque __sanitizer_verify_double_ended_contiguous_container
        int main(void) {
          for (int used = 0; used <= 61; used++) {
            char *p = malloc(61), *q = malloc(64);
            __sanitizer_annotate_contiguous_container(p, p + 61, p + 61, p + used);
            assert(__sanitizer_verify_contiguous_container(p, p + used, p + 61));
            if (used > 8)
              assert(find_bad(p, p + used - 1, p + 61) == p + used - 1);
            for (int first = 0; first <= used; first++) {
              annotate_deque(q, q + 64, q, q + 64, q + first, q + 64);
              annotate_deque(q, q + 64, q + first, q + 64, q + first, q + used);
              assert(verify_deque(q, q + first, q + used, q + 64));
              assert(!verify_deque(q, q + first, q + 64, q + 64));
              ASAN_UNPOISON_MEMORY_REGION(q, 64);
            }
            annotate_deque(q + 3, q + 64, q + 3, q + 64, q + 16, q + 64);
            assert(__asan_region_is_poisoned(q, 64) == q + 3);
            assert(find_bad_in_deque(q + 3, q + 5, q + 64, q + 64) == q + 3);
            ASAN_UNPOISON_MEMORY_REGION(q, 64);
    #if __clang_major__ >= 20
            __sanitizer_copy_contiguous_container_annotations(p, p + 56, q, q + 56);
            assert(used >= 56 || __asan_region_is_poisoned(q, 64) == q + used);
    #endif
            free(p), free(q);
          }
        }
    """,
    "leaks that are asked for": """
        int main(void) {
          __lsan_disable(), lose(), __lsan_enable();
          __lsan_ignore_object(malloc(3));
          assert(!__lsan_do_recoverable_leak_check());
        }
    """,
    "default options": """
        const char *__asan_default_options(void) { return "detect_leaks=0:verbosity=0"; }
        int main(void) { lose(); }
    """,
    "the check turned off": """
        int __lsan_is_turned_off(void) { return 1; }
        int main(void) { lose(); }
    """,
    "the allocator": """
        size_t allocated, frees;
        void on_malloc(const volatile void *p, size_t size) { allocated += size; }
        void on_free(const volatile void *p) { frees += __sanitizer_get_allocated_size(p) == 10; }
        int main(void) {
          assert(__sanitizer_install_malloc_and_free_hooks(on_malloc, on_free));
          size_t before = __sanitizer_get_current_allocated_bytes();
          char *p = malloc(10);
          assert(__sanitizer_get_current_allocated_bytes() == before + 10);
          assert(__sanitizer_get_ownership(p) && __sanitizer_get_allocated_begin(p + 9) == p);
          __sanitizer_unaligned_store64(p + 1, 77);
          assert(__sanitizer_unaligned_load16(p + 1) == 77);
          free(p);
          assert(allocated == 10 && frees == 1 && !__sanitizer_get_ownership(p));
        }
    """,
}


@pytest.mark.parametrize("name", VALID)
def test_valid_use(name):
    assert_clean(build(PREAMBLE + VALID[name]))
    succeed(*CLANG, "-fsanitize=address", "main.c")
    assert_clean("./a.out")


def test_leak_check_on_demand():
    program = build(
        PREAMBLE + "int main(void) { lose(); _Exit(__lsan_do_recoverable_leak_check() + 6); }"
    )
    assert (only_finding(program)["error"], run(program).returncode) == ("memory-leak", 7)


def test_callbacks_and_report_path():
    text = """
        #include <unistd.h>
        void __asan_on_error(void) { write(1, "error ", 6); }
        void dying(void) { write(1, "death", 5); __sanitizer_print_stack_trace(); }
        int main(void) {
          __sanitizer_set_death_callback(dying);
          __sanitizer_set_report_path("log");
          return __sanitizer_unaligned_load32((char *)malloc(4) + 1);
        }
    """
    done = run(build(PREAMBLE + text))
    assert (done.stdout, done.stderr) == ("error death", "")
    log = next(Path().glob("log.*"))
    assert "#0 dying" in log.read_text().partition("heap-buffer-overflow")[2]
    assert "#0 dying" in run(done.args[0], REDZONE_FORMAT="json").stderr


def test_function_that_we_lack_fails_the_link():
    source = write("main.c", PREAMBLE + "int main(void) { __asan_get_shadow_mapping(0, 0); }")
    assert "__asan_get_shadow_mapping" in run(CC, source).stderr


def test_program_that_wraps_an_interceptor():
    text = """
        void *__interceptor_malloc(size_t size);
        int __interceptor_atoi(const char *text);
        int wrapped;
        void *malloc(size_t size) { return wrapped++, __interceptor_malloc(size); }
        int atoi(const char *text) { return assert(wrapped), __interceptor_atoi(text); }
        int main(void) { return atoi(memset(malloc(1), '7', 1)); }
    """
    assert only_finding(build(PREAMBLE + text, "-fno-builtin"))["error"] == "heap-buffer-overflow"

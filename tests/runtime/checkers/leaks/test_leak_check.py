"""A leak check holds every other thread still, however early or late in its life."""

import pytest
from support import assert_clean, build, only_finding

PREAMBLE = """
    #include <limits.h>
    #include <pthread.h>
    #include <sanitizer/lsan_interface.h>
    #include <semaphore.h>
    #include <stdatomic.h>
    #include <stdlib.h>
    #include <unistd.h>
    atomic_int done;
    void *_Atomic shared;
    // A scan that this runs beside may look for the block wherever it is not.
    void *juggle(void *unused) {
      while (!done) {
        free(atomic_exchange(&shared, malloc(24)));
        void *volatile held = malloc(8);
        for (volatile int i = 0; i < 200; i++) {}
        free(held);
      }
      return 0;
    }
    void check(void) {
      if (__lsan_do_recoverable_leak_check())
        _exit(1);
    }
"""

# Its destructor asks to be called again, as allocators' do, and so runs after the runtime's.
LAST_DESTRUCTOR = """
    pthread_key_t key;
    sem_t is_ending;
    void last_words(void);
    void destroy(void *round) {
      if ((size_t)round < PTHREAD_DESTRUCTOR_ITERATIONS)
        pthread_setspecific(key, (char *)round + 1);
      else
        last_words();
    }
    void *end(void *unused) { return pthread_setspecific(key, (void *)1), unused; }
    pthread_t start_ending(pthread_attr_t *attributes) {
      pthread_t thread;
      sem_init(&is_ending, 0, 0);
      pthread_key_create(&key, destroy);
      pthread_create(&thread, attributes, end, 0);
      sem_wait(&is_ending);
      return thread;
    }
"""

CLEAN = {
    "starting": """
        int main(void) {
          for (int round = 0; round < 200; round++) {
            pthread_t thread;
            done = 0;
            pthread_create(&thread, 0, juggle, 0);
            check();
            done = 1;
            pthread_join(thread, 0);
          }
        }
    """,
    "just let go": """
        int main(void) {
          pthread_t thread;
          for (int i = 0; i < 3; i++)
            pthread_create(&thread, 0, juggle, 0);
          for (int round = 0; round < 200; round++)
            check();
        }
    """,
    "waiting as it ends on a reused stack": LAST_DESTRUCTOR + """
        void last_words(void) {
          void *volatile held = malloc(8);
          sem_post(&is_ending);
          for (;;) pause();
        }
        void *idle(void *unused) { return unused; }
        int main(void) {
          pthread_t thread;
          pthread_create(&thread, 0, idle, 0);
          pthread_join(thread, 0);
          start_ending(0);
        }
    """,
    "busy as it ends on its own stack": LAST_DESTRUCTOR + """
        void last_words(void) { sem_post(&is_ending), juggle(0); }
        int main(void) {
          static char stack[1 << 20];
          pthread_attr_t attributes;
          pthread_attr_init(&attributes);
          pthread_attr_setstack(&attributes, stack, sizeof stack);
          start_ending(&attributes);
          for (int round = 0; round < 200; round++)
            check();
        }
    """,
}  # fmt: skip


@pytest.mark.parametrize("thread", CLEAN)
def test_no_false_leak_beside_a_thread_that_is(thread):
    assert_clean(build(PREAMBLE + CLEAN[thread], "-pthread"))


def test_leak_of_a_thread_that_was_held_as_it_ended_is_found_once_it_has_gone():
    text = """
        void last_words(void) {
          void *volatile lost = malloc(77);
          sem_post(&is_ending);
          while (!done) {}
        }
        int main(void) {
          pthread_t thread = start_ending(0);
          check();
          done = 1;
          pthread_join(thread, 0);
        }
    """
    program = build(PREAMBLE + LAST_DESTRUCTOR + text, "-pthread")
    finding = only_finding(program)
    assert (finding["error"], finding["size"]) == ("memory-leak", 77)

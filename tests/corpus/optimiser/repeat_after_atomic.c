// expect: use-after-free
// flags: -pthread
// variants: inline callee
// An access is repeated after another thread has freed the block, with only atomics in between.
#include "corpus.h"

#include <pthread.h>
#include <stdatomic.h>

static atomic_int asked, done;

static void *release(void *block) {
  while (!atomic_load(&asked)) continue;
  TWIN(free(block), );
  atomic_store(&done, 1);
  return NULL;
}

NOINLINE void hand_over(void) {
  atomic_store(&asked, 1);
  while (!atomic_load(&done)) continue;
}

NOINLINE void wait_inline(const char *block) {
  USE(block[3]);
  atomic_store_explicit(&asked, 1, memory_order_release);
  while (!atomic_load_explicit(&done, memory_order_acquire)) continue;
  USE(block[3]); // BUG inline
}

NOINLINE void wait_in_callee(const char *block) {
  USE(block[3]);
  hand_over();
  USE(block[3]); // BUG callee
}

int main(int argc, char **argv) {
  char *block = heap_letters(16);
  pthread_t thread;
  pthread_create(&thread, NULL, release, block);
  (VARIANT(inline) ? wait_inline : wait_in_callee)(block);
  pthread_join(thread, NULL);
  free(block);
}

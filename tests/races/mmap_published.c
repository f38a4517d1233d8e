// A new mapping counts as written, so it must be handed on with a release.
#include "races.h"

#include <stdatomic.h>
#include <sys/mman.h>

static int *_Atomic published;

static void maker(void) {
  int *block = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); // RACE
  atomic_store_explicit(&published, block, TWIN(memory_order_relaxed, memory_order_release));
}

static void user(void) {
  int *block;
  while (!(block = atomic_load_explicit(&published, memory_order_acquire))) sched_yield();
  keep(block[2]); // RACE
}

int main(void) { together(maker, user); }

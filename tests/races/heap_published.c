// Allocation counts as a write, so a block must be handed on with a release.
#include "races.h"

#include <stdatomic.h>

static int *_Atomic published;

static void maker(void) {
  int *block = calloc(4, sizeof *block); // RACE
  atomic_store_explicit(&published, block, TWIN(memory_order_relaxed, memory_order_release));
}

static void user(void) {
  int *block;
  while (!(block = atomic_load_explicit(&published, memory_order_acquire))) sched_yield();
  keep(block[2]); // RACE
}

int main(void) { together(maker, user); }

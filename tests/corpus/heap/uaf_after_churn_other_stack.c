// expect: use-after-free
// flags: -pthread
// asan: misses, the block has left its quarantine and is in use again
// The only pointer to a freed block waits out 400 MB of frees on a blocked thread's stack.
#include "corpus.h"

#include <pthread.h>

enum { SIZE = 200, KEPT = 4096 };
char *volatile kept[KEPT];
static pthread_barrier_t step;

static void *free_block(void *block) {
  free(block);
  return NULL;
}

static void *hold(void *unused) {
  char *volatile block = heap_letters(SIZE);
  pthread_t helper; // its end hands any per-thread cache of freed blocks back to the allocator
  pthread_create(&helper, NULL, free_block, TWIN(block, NULL));
  pthread_join(helper, NULL);
  pthread_barrier_wait(&step);
  pthread_barrier_wait(&step);
  USE(block[0]); // BUG
  TWIN(, free(block));
  return NULL;
}

int main(void) {
  pthread_t holder;
  kept[0] = malloc(SIZE);
  pthread_barrier_init(&step, NULL, 2);
  pthread_create(&holder, NULL, hold, NULL);
  pthread_barrier_wait(&step);
  churn(6400, 64 << 10);
  for (int i = 1; i < KEPT; i++) kept[i] = malloc(SIZE);
  pthread_barrier_wait(&step);
  pthread_join(holder, NULL);
  for (int i = 0; i < KEPT; i++) free(kept[i]);
}

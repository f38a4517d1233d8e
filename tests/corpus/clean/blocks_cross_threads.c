// expect: clean
// flags: -pthread
// Blocks are allocated by short-lived threads and freed by others, and none is handed out twice.
#include "corpus.h"

#include <pthread.h>
#include <stdatomic.h>

enum { SLOTS = 64 };
static _Atomic(size_t *) slots[SLOTS];

static void check_and_free(size_t *block) {
  if (block) CHECK(block[block[0] - 1] == (size_t)block);
  free(block);
}

static void *work(void *seed) {
  for (size_t i = (size_t)seed; i < 3000; i++) {
    size_t words = 2 + i * 37 % 300, *block = malloc(words * sizeof *block);
    block[0] = words, block[words - 1] = (size_t)block;
    check_and_free(atomic_exchange(&slots[i % SLOTS], block));
  }
  return NULL;
}

int main(void) {
  for (int round = 0; round < 5; round++) {
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    for (size_t i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  }
  for (int i = 0; i < SLOTS; i++) check_and_free(slots[i]);
}

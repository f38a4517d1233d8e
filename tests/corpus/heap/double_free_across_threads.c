// expect: double-free
// flags: -pthread
// A block is freed by one thread and then by another.
#include "corpus.h"

#include <pthread.h>

static void *release(void *block) {
  free(block);
  return NULL;
}

int main(void) {
  char *block = heap_letters(24);
  pthread_t thread;
  pthread_create(&thread, NULL, release, block);
  pthread_join(thread, NULL);
  free(TWIN(block, NULL)); // BUG
}

// expect: stack-overflow
// flags: -pthread
// Recursion exhausts the small stack of a thread.
#include "corpus.h"

#include <pthread.h>

NOINLINE int descend(int depth) { return depth ? HIDE(descend(depth - 1)) + 1 : 0; } // BUG

static void *work(void *unused) {
  USE(descend(HIDE(TWIN(50000000, 100))));
  return NULL;
}

int main(void) {
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 256 << 10);
  pthread_t thread;
  pthread_create(&thread, &small, work, NULL);
  pthread_join(thread, NULL);
}

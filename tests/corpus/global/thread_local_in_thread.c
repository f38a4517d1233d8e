// expect: global-buffer-overflow
// flags: -pthread
// variants: after before
// asan: misses, it does not pad thread-local variables
// A new thread's copy of a thread-local array has a red zone on each side.
#include "corpus.h"

#include <pthread.h>

_Thread_local char name[13];

static void *work(void *forward) {
  char *text = HIDE(&name[0]);
  if (forward) USE(text[TWIN(13, 12)]); // BUG after
  if (!HIDE(forward)) USE(text[TWIN(-1, 0)]); // BUG before
  return NULL;
}

int main(int argc, char **argv) {
  pthread_t thread;
  pthread_create(&thread, NULL, work, VARIANT(after) ? argv : NULL);
  pthread_join(thread, NULL);
}

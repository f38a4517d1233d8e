// expect: memory-leak
// flags: -pthread
// variants: stack thread_local
// The stack and the thread-local variables of a thread that has ended are no longer roots.
#include "corpus.h"

#include <pthread.h>

static _Thread_local char *volatile cache;

static void *keep_on_stack(void *unused) {
  char *volatile block = malloc(40); // BUG stack
  TWIN(ESCAPE, free)(block);
  return NULL;
}

static void *keep_in_thread_local(void *unused) {
  cache = malloc(40); // BUG thread_local
  TWIN(, free(cache));
  return NULL;
}

int main(int argc, char **argv) {
  pthread_t thread;
  pthread_create(&thread, NULL, VARIANT(stack) ? keep_on_stack : keep_in_thread_local, NULL);
  pthread_join(thread, NULL);
}

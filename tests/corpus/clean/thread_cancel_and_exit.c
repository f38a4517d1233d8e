// expect: clean
// flags: -pthread
// asan: false alarm, cancellation leaves the red zones of the unwound frames behind
// Threads exit or are cancelled deep in their frames, and clean-up code reuses that stack.
#include "corpus.h"

#include <pthread.h>
#include <unistd.h>

static pthread_key_t key;

static void clean_up(void *block) {
  scrub_stack();
  free(block);
}

NOINLINE void descend(int depth, int cancelled) {
  char fixed[100], sized[depth + 1];
  ESCAPE(fixed), ESCAPE(sized);
  if (depth) descend(depth - 1, cancelled);
  if (!cancelled) pthread_exit(NULL);
  while (HIDE(1)) pause();
}

static void *work(void *cancelled) {
  scrub_stack();
  pthread_setspecific(key, malloc(8));
  pthread_cleanup_push(clean_up, malloc(8));
  descend(20, cancelled != NULL);
  pthread_cleanup_pop(1);
  return NULL;
}

int main(void) {
  pthread_key_create(&key, clean_up);
  for (int i = 0; i < 10; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, i % 2 ? &key : NULL);
    if (i % 2) pthread_cancel(thread);
    pthread_join(thread, NULL);
  }
}

// expect: stack-buffer-overflow
// flags: -pthread
// variants: own creators
// A thread overflows a local of its own, or one of the thread that created it.
#include "corpus.h"

#include <pthread.h>

static void *work(void *borrowed) {
  char own[20];
  if (!borrowed) HIDE(&own[0])[TWIN(20, 19)] = 1; // BUG own
  ESCAPE(own);
  if (borrowed) ((char *)borrowed)[TWIN(20, 19)] = 1; // BUG creators
  return NULL;
}

int main(int argc, char **argv) {
  char lent[20];
  pthread_t thread;
  pthread_create(&thread, NULL, work, VARIANT(creators) ? lent : NULL);
  pthread_join(thread, NULL);
}

// expect: deadly-signal
// flags: -pthread
// A thread other than the first reads through a null pointer.
#include "corpus.h"

#include <pthread.h>

static void *work(void *argument) {
  USE(*(int *)argument); // BUG
  return NULL;
}

int main(int argc, char **argv) {
  pthread_t thread;
  pthread_create(&thread, NULL, work, TWIN(NULL, &argc));
  pthread_join(thread, NULL);
}

// expect: clean
// flags: -pthread
// A block whose only pointer is the argument of a thread that may not have started has not leaked.
#include "corpus.h"

#include <pthread.h>
#include <unistd.h>

static void *hold(void *argument) {
  for (void *volatile block = argument; block;) pause();
  return NULL;
}

NOINLINE void start(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, hold, malloc(40));
}

int main(void) {
  for (int i = 0; i < 4; i++) start();
  forget();
}

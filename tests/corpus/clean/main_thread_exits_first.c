// expect: clean
// flags: -pthread
// The first thread calls pthread_exit, so the leak check runs on another, with main's stack gone.
#include "corpus.h"

#include <pthread.h>
#include <unistd.h>

char *volatile kept;

static void *work(void *unused) {
  usleep(50000);
  churn(2000, 16 << 10);
  kept = malloc(8);
  return NULL;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  pthread_exit(NULL);
}

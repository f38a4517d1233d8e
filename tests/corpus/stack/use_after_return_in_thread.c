// expect: stack-use-after-return
// flags: -pthread
// A thread reads its argument after the function that started it has returned.
#include "corpus.h"

#include <pthread.h>
#include <semaphore.h>

static sem_t returned;

static void *work(void *argument) {
  sem_wait(&returned);
  USE(*(int *)argument); // BUG
  return NULL;
}

NOINLINE void start(pthread_t *thread) {
  TWIN(, static) int argument = 7;
  pthread_create(thread, NULL, work, &argument);
}

int main(void) {
  pthread_t thread;
  sem_init(&returned, 0, 0);
  start(&thread);
  sem_post(&returned);
  pthread_join(thread, NULL);
}

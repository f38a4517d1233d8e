// expect: memory-leak
// flags: -pthread
// A leak is found when exit is called while a thread that blocks every signal is still running.
#include "corpus.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

static sem_t ready;
char *volatile root;

static void *idle(void *unused) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  sem_post(&ready);
  for (;;) pause();
}

NOINLINE void build(void) {
  root = malloc(40); // BUG
}

int main(void) {
  pthread_t thread;
  sem_init(&ready, 0, 0);
  pthread_create(&thread, NULL, idle, NULL);
  sem_wait(&ready);
  build();
  TWIN(root = NULL, );
  forget();
  exit(0);
}

// expect: clean
// flags: -pthread
// variants: sleeping blocking spinning allocating
// A block held only by a thread that is still running at exit has not leaked.
#include "corpus.h"

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

static sem_t ready;
static _Thread_local char *volatile per_thread;

static void *sleeping(void *unused) {
  char *volatile on_stack = malloc(40);
  per_thread = malloc(40);
  sem_post(&ready);
  CHECK(poll(NULL, 0, 100000) == 0);
  return on_stack;
}

static void *blocking(void *unused) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  return sleeping(NULL);
}

// When optimised, the pointer lives in a register alone.
static void *spinning(void *unused) {
  char *in_register = malloc(40);
  forget();
  sem_post(&ready);
  for (;;) in_register = HIDE(in_register);
}

static void *allocating(void *unused) {
  sem_post(&ready);
  for (;;) churn(1, 100);
}

int main(int argc, char **argv) {
  pthread_t thread;
  sem_init(&ready, 0, 0);
  if (VARIANT(sleeping)) pthread_create(&thread, NULL, sleeping, NULL);
  if (VARIANT(blocking)) pthread_create(&thread, NULL, blocking, NULL);
  if (VARIANT(spinning)) pthread_create(&thread, NULL, spinning, NULL);
  if (VARIANT(allocating)) pthread_create(&thread, NULL, allocating, NULL);
  sem_wait(&ready);
}

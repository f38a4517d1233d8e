// expect: clean
// flags: -pthread
// variants: open blocked
// Sleeping threads are never woken early by heavy freeing, whether or not they block signals.
#include "corpus.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

static atomic_int stop;

static void *sleep_often(void *unused) {
  while (!stop) CHECK(nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL) == 0);
  return NULL;
}

static void *poll_often(void *unused) {
  while (!stop) CHECK(poll(NULL, 0, 20) == 0);
  return NULL;
}

static void *await_any_signal(void *unused) {
  sigset_t all;
  sigfillset(&all);
  while (!stop) CHECK(sigtimedwait(&all, NULL, &(struct timespec){.tv_nsec = 20000000}) == -1);
  return NULL;
}

int main(int argc, char **argv) {
  sigset_t all;
  sigfillset(&all);
  if (VARIANT(blocked)) pthread_sigmask(SIG_BLOCK, &all, NULL);
  void *(*sleepers[])(void *) = {sleep_often, poll_often, await_any_signal};
  pthread_t threads[3];
  for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, sleepers[i], NULL);
  churn(100000, 200);
  churn(3000, 64 << 10);
  stop = 1;
  for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
}

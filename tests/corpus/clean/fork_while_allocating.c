// expect: clean
// flags: -pthread
// Children forked while other threads allocate and free can allocate and free too.
#include "corpus.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_int stop;

static void *work(void *unused) {
  for (int i = 0; !stop; i++) {
    churn(20, 16 << i % 12);
    if (i % 12 == 0) usleep(100);
  }
  return NULL;
}

int main(void) {
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, work, NULL);
  for (int i = 0; i < 8; i++) {
    pid_t child = fork();
    if (child == 0) {
      for (int shift = 0; shift < 14; shift++) churn(50, 16 << shift);
      _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
  }
  stop = 1;
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

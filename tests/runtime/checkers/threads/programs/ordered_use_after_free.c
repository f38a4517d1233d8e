// A worker frees its job, and the thread that joined it then reads the job's result.
// expect: use-after-free
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
struct job { long input[4], result; };
static void *work(void *arg) {
  struct job *job = arg;
  job->result = job->input[0] + 1;
  free(job);
  return 0;
}
int main(void) {
  struct job *job = calloc(1, sizeof *job);
  pthread_t t;
  pthread_create(&t, 0, work, job);
  pthread_join(t, 0);
  printf("%ld\n", job->result); // BUG
  return 0;
}

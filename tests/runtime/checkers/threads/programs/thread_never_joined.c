// A pool waits for its workers by a semaphore and never joins or detaches them.
// expect: thread-leak
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>
static sem_t finished;
static void *worker(void *unused) {
  sem_post(&finished);
  return 0;
}
int main(void) {
  pthread_t pool[3];
  sem_init(&finished, 0, 0);
  for (int i = 0; i < 3; i++) pthread_create(&pool[i], 0, worker, 0); // BUG
  for (int i = 0; i < 3; i++) sem_wait(&finished);
  usleep(300000); // The workers have long ended by now.
  return 0;
}

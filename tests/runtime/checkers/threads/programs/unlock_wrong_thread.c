// A mutex is used as a semaphore: one thread locks it and another unlocks it.
// expect: mutex-misuse
#include <pthread.h>
static pthread_mutex_t busy = PTHREAD_MUTEX_INITIALIZER;
static void *finish(void *unused) {
  pthread_mutex_unlock(&busy); // BUG
  return 0;
}
int main(void) {
  pthread_t t;
  pthread_mutex_lock(&busy);
  pthread_create(&t, 0, finish, 0);
  pthread_join(t, 0);
  return 0;
}

// A barrier is destroyed as soon as one party leaves it, while the other may still be inside.
// expect: data-race
#include <pthread.h>
#include <unistd.h>
static pthread_barrier_t meeting;
static void *guest(void *unused) {
  pthread_barrier_wait(&meeting);
  return unused;
}
int main(void) {
  pthread_t thread;
  pthread_barrier_init(&meeting, 0, 2);
  pthread_create(&thread, 0, guest, 0);
  pthread_barrier_wait(&meeting);
  usleep(200000);
  pthread_barrier_destroy(&meeting); // BUG
  pthread_join(thread, 0);
  return 0;
}

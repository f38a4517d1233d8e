// One thread closes a wake-up descriptor with nothing to order that after another thread's write to it.
// expect: data-race
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>
static int doorbell;
static atomic_int rang;
static void *ring(void *unused) {
  unsigned long long one = 1;
  if (write(doorbell, &one, sizeof one) < 0) _exit(2);
  atomic_store_explicit(&rang, 1, memory_order_relaxed);
  return 0;
}
int main(void) {
  pthread_t t;
  doorbell = eventfd(0, 0);
  pthread_create(&t, 0, ring, 0);
  while (!atomic_load_explicit(&rang, memory_order_relaxed)) sched_yield();
  close(doorbell); // BUG
  pthread_join(t, 0);
  return 0;
}

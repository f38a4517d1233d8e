// Two threads take the same two mutexes in opposite orders, and only timing keeps them from deadlock.
// expect: lock-order-inversion
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
static pthread_mutex_t world = PTHREAD_MUTEX_INITIALIZER, screen = PTHREAD_MUTEX_INITIALIZER;
static atomic_int drawn;
static void *draw(void *unused) {
  pthread_mutex_lock(&screen);
  pthread_mutex_lock(&world);
  pthread_mutex_unlock(&world);
  pthread_mutex_unlock(&screen);
  atomic_store_explicit(&drawn, 1, memory_order_relaxed);
  return 0;
}
int main(void) {
  pthread_t t;
  pthread_create(&t, 0, draw, 0);
  while (!atomic_load_explicit(&drawn, memory_order_relaxed)) sched_yield();
  pthread_mutex_lock(&world);
  pthread_mutex_lock(&screen); // BUG
  pthread_mutex_unlock(&screen);
  pthread_mutex_unlock(&world);
  pthread_join(t, 0);
  return 0;
}

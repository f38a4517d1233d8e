// One thread takes a mutex under a read lock, and another takes the write lock under that mutex.
// expect: lock-order-inversion
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
static pthread_rwlock_t routes = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t account = PTHREAD_MUTEX_INITIALIZER;
static atomic_int served;
static void *serve(void *unused) {
  pthread_rwlock_rdlock(&routes);
  pthread_mutex_lock(&account);
  pthread_mutex_unlock(&account);
  pthread_rwlock_unlock(&routes);
  atomic_store_explicit(&served, 1, memory_order_relaxed);
  return 0;
}
int main(void) {
  pthread_t t;
  pthread_create(&t, 0, serve, 0);
  while (!atomic_load_explicit(&served, memory_order_relaxed)) sched_yield();
  pthread_mutex_lock(&account);
  pthread_rwlock_wrlock(&routes); // BUG
  pthread_rwlock_unlock(&routes);
  pthread_mutex_unlock(&account);
  pthread_join(t, 0);
  return 0;
}

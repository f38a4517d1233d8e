// An annotated lock's failed try orders nothing, whatever atomics the lock uses inside.
// expect: data-race
#include <pthread.h>
#include <sanitizer/tsan_interface.h>
#include <stdatomic.h>
#include <unistd.h>
static atomic_int word;
static volatile int balance;
static int try_take(void) {
  __tsan_mutex_pre_lock(&word, __tsan_mutex_try_lock);
  int busy = atomic_exchange(&word, 1);
  __tsan_mutex_post_lock(&word, __tsan_mutex_try_lock | (busy ? __tsan_mutex_try_lock_failed : 0), 0);
  return !busy;
}
static void *owner(void *unused) {
  balance = 1;
  try_take();
  return unused;
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, owner, 0);
  while (!atomic_load_explicit(&word, memory_order_relaxed)) usleep(1000);
  if (!try_take()) balance = 2; // BUG
  pthread_join(thread, 0);
  return 0;
}

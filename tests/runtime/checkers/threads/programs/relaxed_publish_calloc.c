// A block from calloc is published by a relaxed store, so its zeroing is not ordered before the reader.
// expect: data-race
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
static int *_Atomic table;
static void *reader(void *unused) {
  int *seen;
  while (!(seen = atomic_load_explicit(&table, memory_order_relaxed))) sched_yield();
  return (void *)(long)seen[3]; // BUG
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, reader, 0);
  atomic_store_explicit(&table, calloc(8, sizeof(int)), memory_order_relaxed);
  pthread_join(thread, 0);
  return 0;
}

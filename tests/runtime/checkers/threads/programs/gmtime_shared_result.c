// Two threads call gmtime, which fills one static struct for both.
// expect: data-race
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>
static atomic_int turn;
static void *year_of(void *moment) {
  long year = gmtime(moment)->tm_year; // BUG
  atomic_store_explicit(&turn, 1, memory_order_relaxed);
  return (void *)year;
}
int main(void) {
  time_t early = 86400, late = 1000000000;
  pthread_t t;
  tzset();
  pthread_create(&t, 0, year_of, &early);
  while (!atomic_load_explicit(&turn, memory_order_relaxed)) sched_yield();
  year_of(&late);
  pthread_join(t, 0);
  return 0;
}

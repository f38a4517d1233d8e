// Keeps a fork from cutting other threads' sleeps short.
//
// A fork holds them still by a signal, after which the kernel does not restart a call that has a
// timeout or waits for signals. So a thread in such a call gets none, and stops by itself if it
// wakes while the fork lasts. The rows in libc/ that say SLEEPS do the same.
#include "libc/libc.h"

static void wait_while_held(struct rz_thread *thread) {
  for (int hold; (hold = atomic_load(&rz_hold));) {
    atomic_store(&thread->mode.is_asleep, true);
    rz_wait(&rz_hold, hold);
    atomic_store(&thread->mode.is_asleep, false);
  }
}

// Either a hold sees that the thread sleeps, or the thread sees the hold and takes its signal here.
struct rz_thread *rz_sleep_begin(void) {
  struct rz_thread *thread = rz_self;
  if (thread) {
    atomic_store(&thread->mode.is_asleep, true);
    for (int hold; (hold = atomic_load(&rz_hold));)
      rz_wait(&rz_hold, hold);
  }
  return thread;
}

void rz_sleep_end(struct rz_thread *const *sleeper) {
  if (*sleeper) {
    atomic_store(&(*sleeper)->mode.is_asleep, false);
    wait_while_held(*sleeper);
  }
}

// Each takes only integers and pointers, and at most six.
#define SLEEPING_AS(definition, name) \
  RZ_HIDES(name) \
  definition(long, name, long a, long b, long c, long d, long e, long f) { \
    rz_ensure_ready(); \
    SLEEPS; \
    return RZ_REAL_AT_ANY_TIME(name)(a, b, c, d, e, f); \
  }
#define SLEEPING(name) SLEEPING_AS(RZ_REPLACE, name)

SLEEPING(sleep)
SLEEPING(usleep)
SLEEPING(nanosleep)
SLEEPING(clock_nanosleep)
SLEEPING(thrd_sleep)
SLEEPING(sigsuspend)
SLEEPING(aio_suspend)
SLEEPING(aio_suspend64)
SLEEPING_AS(RZ_REPLACE_IN_LIBC, pause)

// One-time initialisation, which happens before every return from the call that asks for it.
#include "base/real.h"
#include "checkers/race/thread_state.h"
#include "process/start.h"

#include <limits.h>

struct once_call {
  pthread_once_t *control;
  void (*routine)(void);
};
static RZ_THREAD_LOCAL const struct once_call *current_once;

static void release_control(const struct once_call *call) { rz_release((rz_key)call->control); }

// A routine that throws or is cancelled leaves the job to the next caller.
static void run_once(void) {
  struct once_call call __attribute__((cleanup(release_control))) = *current_once;
  rz_acquire((rz_key)call.control);
  call.routine();
}

RZ_INTERCEPT(int, pthread_once, pthread_once_t *control, void (*routine)(void)) {
  rz_ensure_ready();
  const struct once_call *outer = current_once;
  current_once = &(struct once_call){control, routine};
  int error = RZ_REAL(pthread_once)(control, run_once);
  current_once = outer;
  rz_acquire((rz_key)control);
  return error;
}

RZ_REPLACE(void, call_once, pthread_once_t *control, void (*routine)(void)) {
  rz_own_pthread_once(control, routine);
}

// The guard of a static local in C++. A program may have no C++ library to pass these on to, or
// have it linked in. Compiled code tests the first byte itself.
enum { GUARD_DONE = 1, GUARD_TAKEN = 1 << 8, GUARD_AWAITED = 1 << 16 };

RZ_REPLACE(int, __cxa_guard_acquire, atomic_int *guard) {
  int state = 0;
  while (!atomic_compare_exchange_strong(guard, &state, GUARD_TAKEN) && !(state & GUARD_DONE)) {
    if (atomic_compare_exchange_strong(guard, &state, state | GUARD_AWAITED))
      rz_wait(guard, state | GUARD_AWAITED);
    state = 0;
  }
  rz_acquire((rz_key)guard);
  return !(state & GUARD_DONE);
}

static void leave_guard(atomic_int *guard, int state) {
  rz_release((rz_key)guard);
  if (atomic_exchange(guard, state) & GUARD_AWAITED)
    rz_wake(guard, INT_MAX);
}

RZ_REPLACE(void, __cxa_guard_release, atomic_int *guard) { leave_guard(guard, GUARD_DONE); }
RZ_REPLACE(void, __cxa_guard_abort, atomic_int *guard) { leave_guard(guard, 0); }

// Finds the threads that really wait for each other, by locks and joins, and ends the program.
//
// Each thread notes what it waits for. Only a wait for a watched lock looks at other threads'
// notes: one on a cycle of the lock order, or one that a thread holds while it joins another.
#pragma once

#include "process/locks.h"

// Of a longer cycle, a report has the first steps.
enum { RZ_MOST_STEPS_SHOWN = 32 };

struct rz_deadlock_thread {
  _Atomic(struct rz_mutex *) wanted;
  _Atomic pthread_t joined;
  rz_trace_id trace;
  uint32_t how;
  uint64_t waits; // how many it has begun
  // A search's own.
  uint64_t searched;
  struct rz_thread *waiter, *awaited;
};
RZ_THREAD_STATE(deadlock);

void rz_waits_init(void);
void rz_waits_forked(void);
void rz_watch_for_good(const struct rz_mutex *mutex);
void rz_wait_begins(const struct rz_acquisition *wanted);

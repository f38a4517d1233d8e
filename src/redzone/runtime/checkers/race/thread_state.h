// Sets up and retires a thread's state, and brackets its stays in the runtime.
//
// The program is single-threaded while one thread is alive, and all that the others did happened
// before. Whatever that thread does then happens before all that any later thread does, so its
// locks and atomics need order nothing, and its epoch goes on.
#pragma once

#include "checkers/race/filter.h"
#include "checkers/race/ignoring.h"
#include "checkers/race/thread.h"
#include "process/thread.h"

// Set while the thread is in race mode's own code. Its signals then wait, and what it calls is not
// checked.
extern RZ_THREAD_LOCAL bool rz_in_runtime;
extern RZ_THREAD_LOCAL _Atomic uint64_t rz_waiting_signals;

extern struct rz_lock rz_components_lock;

// How many threads and fibers have a component.
size_t rz_live_timelines(void);

// Set rz_own_state, unless the thread has ended or is in the runtime. Returns it.
rz_thread_state *rz_state_attach(void);

// Give a component, and all that the creator knows, to a new thread or fiber.
void rz_timeline_begin(struct rz_timeline *timeline, rz_thread_id id, rz_thread_state *creator);

// `is_whole` unless it has vanished in a fork, perhaps in the middle of a change.
void rz_timeline_retire(struct rz_timeline *timeline, bool is_whole);

void rz_state_prepare(rz_thread_state *state);
void rz_state_try_single_threaded(rz_thread_state *self);

// It now has another timeline.
void rz_state_forget_keys(rz_thread_state *state);

// Take all that any thread has done so far as having happened before. This can hide races, and is
// for where the true order cannot be seen.
void rz_acquire_everything(rz_thread_state *self);

void rz_races_init(void);
void rz_report_races(rz_thread_state *self);
void rz_signals_resume(void);

RZ_INLINE void rz_set_in_runtime(void) {
  rz_in_runtime = true;
  atomic_signal_fence(memory_order_seq_cst);
}

RZ_INLINE void rz_clear_in_runtime(void) {
  atomic_signal_fence(memory_order_seq_cst);
  rz_in_runtime = false;
  atomic_signal_fence(memory_order_seq_cst);
  if (RZ_UNLIKELY(rz_waiting_signals))
    rz_signals_resume();
}

// Unless this gives null, rz_leave must follow.
RZ_INLINE rz_thread_state *rz_enter(void) {
  rz_thread_state *self = RZ_LIKELY(rz_own_state) ? rz_own_state : rz_state_attach();
  if (RZ_UNLIKELY(!self || rz_in_runtime))
    return NULL;
  rz_set_in_runtime();
  return self;
}

RZ_INLINE void rz_leave(rz_thread_state *self) {
  if (RZ_UNLIKELY(self->race_count))
    rz_report_races(self);
  rz_clear_in_runtime();
}

// Run the statement that follows with `self` as this thread's state, unless there is nothing to do.
#define RZ_WITH_STATE(self) \
  for (rz_thread_state *self = rz_enter(); self; rz_leave(self), self = NULL)

// The same for what only orders threads.
#define RZ_WITH_ORDER(self) \
  for (rz_thread_state *self = rz_is_single_threaded() ? NULL : rz_enter(); self; \
       rz_leave(self), self = NULL)

// The thread has passed its clock on, so what it does next belongs to a later epoch.
RZ_INLINE void rz_end_epoch(rz_thread_state *self) {
  atomic_store_explicit(&self->stamp, 0, memory_order_relaxed);
  rz_filter_empty(self->filter);
}

// Take and release this checker's locks alone.
void race_on_fork_lock_innermost(void);
void race_on_fork_unlock(void);

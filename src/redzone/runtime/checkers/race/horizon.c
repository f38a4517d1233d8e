#include "checkers/race/horizon.h"

#include "checkers/race/thread_state.h"

enum { MOST_THREADS_ASKED = 16 };

atomic_bool rz_may_handle_signals;

// It will come after all that the other knows, before it does anything more.
static bool waits_for_live_thread(const rz_thread_state *state) {
  const struct rz_thread *joined = RZ_LOAD(state->joined);
  return joined && !rz_may_handle_signals && joined->id == state->joined_id &&
         rz_race_thread(joined)->timeline.has_component;
}

// The latest of the thread's epochs that all others know. Threads that start later will too.
static uint64_t find_horizon(const rz_thread_state *self) {
  size_t unasked = rz_live_timelines();
  uint64_t horizon = self->timeline.epoch - 1;
  RZ_FOR_EACH_THREAD (thread) {
    const rz_thread_state *other = rz_race_thread(thread);
    if (!other->timeline.has_component)
      continue;
    unasked--;
    if (other != self && !waits_for_live_thread(other))
      horizon = rz_min(horizon, other->timeline.clock.times[self->timeline.component]);
  }
  return unasked ? 0 : horizon; // a fiber that does not run is one
}

RZ_PRESERVE_ALL bool rz_is_behind_horizon(rz_thread_state *self, rz_cell cell) {
  struct rz_timeline *timeline = &self->timeline;
  if (rz_batch_of(cell).component != timeline->component)
    return false;
  if (rz_epoch_of(cell) > timeline->horizon && timeline->horizon_found != timeline->epoch &&
      rz_live_timelines() <= MOST_THREADS_ASKED && rz_lock_try(&rz_components_lock)) {
    timeline->horizon = rz_max(timeline->horizon, find_horizon(self));
    timeline->horizon_found = timeline->epoch;
    rz_unlock(&rz_components_lock);
  }
  return rz_epoch_of(cell) <= timeline->horizon;
}

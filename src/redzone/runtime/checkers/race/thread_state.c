#include "checkers/race/thread_state.h"

#include "checkers/race/caps.h"
#include "checkers/race/epochs.h"

RZ_THREAD_LOCAL rz_thread_state *rz_own_state;
RZ_THREAD_LOCAL bool rz_in_runtime;
RZ_THREAD_LOCAL int rz_ignore_depth;
struct rz_lock rz_components_lock;

// The components of ended threads, oldest first. Each makes every clock wider, so they are limited.
enum { MOST_RETIRED = 1024 };
static struct retired_component {
  uint16_t component;
  uint64_t last_epoch;
} retired[RZ_COMPONENT_LIMIT];
static size_t retired_count, component_count;

static size_t live_count(void) { return component_count - retired_count; }

static bool knows_all_of(const rz_thread_state *state, struct retired_component ended) {
  return state->clock.times[ended.component] >= ended.last_epoch;
}

// A thread that comes after all that a component has done can go on with it, and nothing is lost.
static struct retired_component choose_component(const rz_thread_state *state) {
  size_t index = 0;
  while (index < retired_count && !knows_all_of(state, retired[index]))
    index++;
  if (index == retired_count) {
    if (retired_count < MOST_RETIRED && component_count < RZ_COMPONENT_LIMIT)
      return (struct retired_component){component_count++, 0};
    if (!retired_count)
      RZ_FAIL("race mode cannot follow more than 65,536 threads at once.");
    rz_limit_reached(RZ_LIMIT_ENDED_THREADS);
    index = 0;
  }
  struct retired_component chosen = retired[index];
  for (retired_count--; index < retired_count; index++)
    retired[index] = retired[index + 1];
  return chosen;
}

static void take_component(rz_thread_state *state) {
  struct retired_component chosen = choose_component(state);
  state->component = chosen.component;
  state->has_component = true;
  state->clock.width = rz_max(state->clock.width, chosen.component + 1);
  state->clock.times[chosen.component] =
      rz_max(state->clock.times[chosen.component], chosen.last_epoch);
}

// A thread's record keeps its memory for the next thread that has it.
static void reset_state(rz_thread_state *state) {
  struct rz_clock *clocks[] = {&state->clock, &state->fenced, &state->unfenced};
  for (size_t i = 0; i < RZ_COUNT(clocks); i++) {
    if (!clocks[i]->times)
      *clocks[i] = (struct rz_clock){rz_private_memory(RZ_COMPONENT_LIMIT * sizeof(uint64_t)),
                                     .room = RZ_COMPONENT_LIMIT};
    rz_clock_clear(clocks[i]);
  }
  for (size_t i = 0; i < RZ_REMEMBERED_KEYS; i++)
    state->keys[i].key = 0;
  if (!state->filter)
    state->filter = rz_filter_new();
  state->epoch = 0;
  rz_state_end_single_threaded(state);
  rz_end_epoch(state);
}

void rz_state_prepare(rz_thread_state *child, rz_thread_state *creator) {
  reset_state(child);
  rz_clock_copy(&child->clock, &creator->clock);
  rz_end_epoch(creator);
  rz_lock(&rz_components_lock);
  rz_state_end_single_threaded(creator);
  take_component(child);
  rz_unlock(&rz_components_lock);
}

// The main thread, or one that libc has started for its own purposes.
static void adopt(rz_thread_state *self) {
  reset_state(self);
  rz_acquire_everything(self);
  rz_lock(&rz_components_lock);
  RZ_FOR_EACH_THREAD (thread) {
    if (rz_race_thread(thread)->has_component)
      rz_state_end_single_threaded(rz_race_thread(thread));
  }
  take_component(self);
  rz_unlock(&rz_components_lock);
  rz_state_try_single_threaded(self);
}

RZ_COLD rz_thread_state *rz_state_attach(void) {
  struct rz_thread *thread = rz_in_runtime ? NULL : rz_thread_current();
  if (!thread)
    return NULL;
  rz_set_in_runtime();
  if (!rz_race_thread(thread)->has_component)
    adopt(rz_race_thread(thread));
  rz_own_state = rz_race_thread(thread);
  rz_filter_use(rz_race_thread(thread)->filter);
  rz_clear_in_runtime();
  return rz_own_state;
}

void rz_state_retire(rz_thread_state *state) {
  rz_lock(&rz_components_lock);
  if (state->has_component)
    retired[retired_count++] =
        (struct retired_component){state->component, state->clock.times[state->component]};
  state->has_component = false;
  rz_unlock(&rz_components_lock);
}

void rz_state_try_single_threaded(rz_thread_state *self) {
  rz_lock(&rz_components_lock);
  bool is_single_threaded = live_count() == 1;
  for (size_t i = 0; is_single_threaded && i < retired_count; i++)
    is_single_threaded = knows_all_of(self, retired[i]);
  if (is_single_threaded) {
    self->is_single_threaded = true;
    rz_filter_switch(self->filter, false);
  }
  rz_unlock(&rz_components_lock);
}

void rz_state_end_single_threaded(rz_thread_state *state) {
  rz_filter_switch(state->filter, true);
  state->is_single_threaded = false;
}

void rz_acquire_everything(rz_thread_state *self) {
  rz_lock(&rz_components_lock);
  uint64_t now = rz_epochs_cut();
  for (size_t component = 0; component < component_count; component++)
    self->clock.times[component] = now;
  self->clock.width = component_count;
  rz_unlock(&rz_components_lock);
}

#include "checkers/race/thread_state.h"

#include "checkers/race/caps.h"
#include "checkers/race/epochs.h"

RZ_THREAD_LOCAL rz_thread_state *rz_own_state;
RZ_THREAD_LOCAL bool rz_in_runtime;
RZ_THREAD_LOCAL int rz_ignore_depth;
struct rz_lock rz_components_lock;

// The components of ended threads, oldest first. Each makes every clock wider, so they are limited.
enum { MOST_RETIRED = 1024 };
static struct rz_snapshot retired[RZ_COMPONENT_LIMIT]; // one without a journal has only its epoch
static size_t retired_count, component_count;

size_t rz_live_timelines(void) { return component_count - retired_count; }

// A thread that comes after all that a component has done can go on with it, and nothing is lost.
static uint16_t choose_component(struct rz_clock *clock) {
  size_t index = 0;
  while (index < retired_count && !rz_clock_knows(clock, retired[index]))
    index++;
  if (index == retired_count) {
    if (retired_count < MOST_RETIRED && component_count < RZ_COMPONENT_LIMIT - 1)
      return component_count++;
    if (!retired_count)
      RZ_FAIL("race mode cannot follow more than 65,535 threads at once.");
    rz_limit_reached(RZ_LIMIT_ENDED_THREADS);
    index = 0;
    if (retired[index].journal)
      rz_clock_add(clock, retired[index], clock);
  }
  uint16_t component = retired[index].component;
  rz_snapshot_drop(&retired[index]);
  for (retired_count--; index < retired_count; index++)
    retired[index] = retired[index + 1];
  return component;
}

// Every other thread stops being the only one.
static void take_component(struct rz_timeline *timeline, rz_thread_id id) {
  rz_lock(&rz_components_lock);
  for (struct rz_thread *thread = rz_live_timelines() == 1 ? rz_threads : NULL; thread;
       thread = thread->next)
    if (atomic_exchange(&rz_race_thread(thread)->is_single_threaded, false))
      rz_race_thread(thread)->filter->salt += RZ_GRANULE; // which nothing else would empty
  timeline->id = id;
  timeline->component = choose_component(&timeline->clock);
  timeline->has_component = true;
  timeline->clock.width = rz_max(timeline->clock.width, timeline->component + 1);
  rz_unlock(&rz_components_lock);
}

void rz_timeline_begin(struct rz_timeline *timeline, rz_thread_id id, rz_thread_state *creator) {
  rz_timeline_reset(timeline);
  rz_clock_join(&timeline->clock, &rz_open_timeline(creator)->clock);
  rz_end_epoch(creator);
  take_component(timeline, id);
}

void rz_timeline_retire(struct rz_timeline *timeline, bool is_whole) {
  if (!timeline->has_component)
    return;
  struct rz_snapshot last = {.epoch = timeline->clock.times[timeline->component],
                             .component = timeline->component};
  if (is_whole && timeline->epoch) {
    rz_snapshot_take(&last, timeline);
    rz_journal_close(timeline);
  }
  rz_lock(&rz_components_lock);
  retired[retired_count++] = last;
  timeline->has_component = false;
  rz_unlock(&rz_components_lock);
}

void rz_state_forget_keys(rz_thread_state *state) {
  for (size_t i = 0; i < RZ_REMEMBERED_KEYS; i++)
    state->keys[i].key = 0;
}

// A thread's record keeps its memory for the next thread that has it.
void rz_state_prepare(rz_thread_state *state) {
  if (!state->filter) {
    state->filter = rz_filter_new();
    state->loops = rz_private_memory(RZ_RECORDED_LOOPS * sizeof *state->loops);
  }
  state->is_single_threaded = false;
  rz_filter_prepare(state->filter, rz_live_timelines());
  rz_state_forget_keys(state);
  rz_end_epoch(state);
}

// The main thread, or one that libc has started for its own purposes.
static void adopt(rz_thread_state *self) {
  rz_state_prepare(self);
  rz_timeline_reset(&self->timeline);
  rz_acquire_everything(self);
  take_component(&self->timeline, rz_race_owner(self)->id);
  rz_state_try_single_threaded(self);
}

RZ_COLD rz_thread_state *rz_state_attach(void) {
  struct rz_thread *thread = rz_in_runtime ? NULL : rz_thread_current();
  if (!thread)
    return NULL;
  rz_set_in_runtime();
  if (!rz_race_thread(thread)->timeline.has_component)
    adopt(rz_race_thread(thread));
  rz_own_state = rz_race_thread(thread);
  rz_filter_use(rz_race_thread(thread)->filter);
  rz_clear_in_runtime();
  return rz_own_state;
}

void rz_state_try_single_threaded(rz_thread_state *self) {
  rz_lock(&rz_components_lock);
  bool is_single_threaded = rz_live_timelines() == 1;
  for (size_t i = retired_count; is_single_threaded && i--;)
    is_single_threaded = rz_clock_knows(&self->timeline.clock, retired[i]);
  self->is_single_threaded = is_single_threaded;
  rz_unlock(&rz_components_lock);
}

void rz_acquire_everything(rz_thread_state *self) {
  struct rz_clock *clock = &self->timeline.clock;
  rz_lock(&rz_components_lock);
  uint64_t now = rz_epochs_cut();
  for (size_t component = 0; component < component_count; component++)
    clock->times[component] = now;
  clock->width = component_count;
  rz_unlock(&rz_components_lock);
  rz_journal_close(&self->timeline);
}

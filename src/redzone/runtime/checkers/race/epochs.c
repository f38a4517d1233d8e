#include "checkers/race/epochs.h"

#include "checkers/race/caps.h"
#include "checkers/race/history.h"
#include "checkers/race/thread_state.h"

#define BATCH ((uint64_t)1 << RZ_BATCH_BITS)
#define BATCHES_IN_LAP ((size_t)1 << (RZ_EPOCH_BITS - RZ_BATCH_BITS))

// A thread that misses the end of its epoch at one wipe has three more chances in a lap.
#define BETWEEN_WIPES ((uint64_t)1 << (RZ_EPOCH_BITS - 2))

#define NO_COMPONENT (RZ_COMPONENT_LIMIT - 1)

// Nobody gets the first batch of a lap, which cell 0 is in, or the last, which RZ_NEVER is in.
struct rz_batch *rz_batches;
static _Atomic uint64_t next_batch = BATCH; // its first epoch
static _Atomic uint64_t latest_cut;

void rz_epochs_init(void) {
  rz_batches = rz_private_memory(BATCHES_IN_LAP * sizeof *rz_batches);
  rz_batches[0].component = NO_COMPONENT;
  rz_batches[BATCHES_IN_LAP - 1] = (struct rz_batch){NO_COMPONENT, .lap = UINT16_MAX};
}

// Whoever hears of an epoch from after the cut must also see the cut, so no batch may come between.
uint64_t rz_epochs_cut(void) {
  uint64_t cut;
  do {
    cut = next_batch;
    uint64_t old = latest_cut;
    while (old < cut && !atomic_compare_exchange_weak(&latest_cut, &old, cut)) {
    }
  } while (cut != next_batch);
  RZ_FOR_EACH_THREAD (thread) {
    rz_race_thread(thread)->stamp = 0;
  }
  return cut;
}

static RZ_PRESERVE_ALL uint64_t take_batch(const struct rz_timeline *timeline) {
  for (;;) {
    uint64_t first = atomic_fetch_add(&next_batch, BATCH);
    if (first % BETWEEN_WIPES == 0) {
      rz_limit_reached(RZ_LIMIT_EPOCHS);
      rz_epochs_cut();
      rz_history_wipe();
      continue;
    }
    size_t number = first / BATCH % BATCHES_IN_LAP;
    if (number == BATCHES_IN_LAP - 1)
      continue;
    rz_batches[number] =
        (struct rz_batch){timeline->component, first >> RZ_EPOCH_BITS, timeline->id};
    atomic_thread_fence(memory_order_release);
    return first + 1; // which is above any cut before it
  }
}

RZ_PRESERVE_ALL rz_cell rz_epoch_begin(rz_thread_state *self) {
  struct rz_timeline *timeline = &self->timeline;
  uint64_t epoch = timeline->epoch + 1;
  if (RZ_UNLIKELY(timeline->epoch <= latest_cut || epoch % BATCH == 0))
    epoch = take_batch(timeline);
  timeline->epoch = timeline->clock.times[timeline->component] = epoch;
  rz_cell stamp = epoch << RZ_EPOCH_SHIFT;
  rz_cell_store(&self->stamp, stamp);
  return stamp;
}

RZ_ALWAYS_INLINE struct rz_timeline *rz_releasing_timeline(rz_thread_state *self) {
  if (RZ_UNLIKELY(self->timeline.epoch <= latest_cut))
    rz_epoch_begin(self);
  return &self->timeline;
}

RZ_ALWAYS_INLINE struct rz_timeline *rz_open_timeline(rz_thread_state *self) {
  rz_stamp_of(self);
  return rz_releasing_timeline(self);
}

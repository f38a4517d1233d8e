#include "checkers/race/epochs.h"

#include "checkers/race/caps.h"
#include "checkers/race/history.h"
#include "checkers/race/thread_state.h"

#define BATCH ((uint64_t)1 << RZ_BATCH_BITS)
#define BATCHES_IN_LAP ((size_t)1 << (RZ_EPOCH_BITS - RZ_BATCH_BITS))

// A thread that misses the end of its epoch at one wipe has three more chances in a lap.
#define BETWEEN_WIPES ((uint64_t)1 << (RZ_EPOCH_BITS - 2))

struct rz_batch *rz_batches;
static _Atomic uint64_t next_batch = BATCH; // its first epoch
static _Atomic uint64_t latest_cut;

void rz_epochs_init(void) { rz_batches = rz_private_memory(BATCHES_IN_LAP * sizeof *rz_batches); }

uint64_t rz_epochs_cut(void) {
  uint64_t cut = next_batch;
  latest_cut = cut;
  RZ_FOR_EACH_THREAD (thread) {
    rz_race_thread(thread)->stamp = 0;
  }
  return cut;
}

static RZ_PRESERVE_ALL uint64_t take_batch(rz_thread_state *self) {
  uint64_t first = atomic_fetch_add(&next_batch, BATCH);
  if (first % BETWEEN_WIPES == 0) {
    rz_limit_reached(RZ_LIMIT_EPOCHS);
    rz_epochs_cut();
    rz_history_wipe();
  }
  rz_batches[first / BATCH % BATCHES_IN_LAP] =
      (struct rz_batch){rz_race_owner(self)->id, self->component, first >> RZ_EPOCH_BITS};
  atomic_thread_fence(memory_order_release);
  return first + 1; // so that no stamp is 0
}

RZ_PRESERVE_ALL rz_cell rz_epoch_begin(rz_thread_state *self) {
  uint64_t epoch = self->epoch + 1;
  if (RZ_UNLIKELY(!self->epoch || epoch % BATCH == 0 || epoch < latest_cut))
    epoch = take_batch(self);
  self->epoch = self->clock.times[self->component] = epoch;
  rz_cell stamp = epoch << RZ_EPOCH_SHIFT;
  atomic_store_explicit(&self->stamp, stamp, memory_order_relaxed);
  return stamp;
}

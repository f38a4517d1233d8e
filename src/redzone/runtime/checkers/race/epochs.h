// Hands out epochs, and tells from the one in a cell whose it was.
//
// A thread takes a batch of epochs at a time. A cell has only the low bits of an epoch's number,
// so the history is wiped well before those come round again.
#pragma once

#include "checkers/race/thread.h"

enum { RZ_BATCH_BITS = 10, RZ_BATCH_SHIFT = RZ_EPOCH_SHIFT + RZ_BATCH_BITS };

struct rz_batch {
  rz_thread_id thread;
  uint16_t component;
  uint16_t lap; // the high bits of its epochs
};
extern struct rz_batch *rz_batches;

void rz_epochs_init(void);

// Returns the thread's new stamp.
RZ_PRESERVE_ALL rz_cell rz_epoch_begin(rz_thread_state *self);

// Returns a number above those of all epochs so far, and below those that begin from now on.
uint64_t rz_epochs_cut(void);

RZ_INLINE rz_cell rz_stamp_of(rz_thread_state *self) {
  return rz_cell_load(&self->stamp) ?: rz_epoch_begin(self);
}

RZ_INLINE struct rz_batch rz_batch_of(rz_cell cell) { return rz_batches[cell >> RZ_BATCH_SHIFT]; }

// Whether the access in `cell` happened before that in `own`, which this thread is making.
RZ_INLINE bool rz_happened_before(const rz_thread_state *self, rz_cell cell, rz_cell own) {
  if (RZ_LIKELY((cell ^ own) >> RZ_BATCH_SHIFT == 0))
    return true;
  struct rz_batch batch = rz_batch_of(cell);
  uint64_t epoch = (uint64_t)batch.lap << RZ_EPOCH_BITS | cell >> RZ_EPOCH_SHIFT;
  return self->clock.times[batch.component] >= epoch;
}

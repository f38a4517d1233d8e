// Hands out epochs, and tells from the one in a cell whose it was.
//
// A thread takes a batch of epochs at a time. A cell has only the low bits of an epoch's number,
// so the history is wiped well before those come round again.
#pragma once

#include "checkers/race/thread.h"

enum { RZ_BATCH_BITS = 10, RZ_BATCH_SHIFT = RZ_EPOCH_SHIFT + RZ_BATCH_BITS };

struct rz_batch {
  uint16_t component;
  uint16_t lap; // the high bits of its epochs
  rz_thread_id thread;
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

// Its timeline, in an epoch in which it can learn: one that no other thread takes for known.
struct rz_timeline *rz_open_timeline(rz_thread_state *self);

// The same for a snapshot. If it has done nothing since its last, that epoch will do again.
struct rz_timeline *rz_releasing_timeline(rz_thread_state *self);

RZ_INLINE struct rz_batch rz_batch_of(rz_cell cell) { return rz_batches[cell >> RZ_BATCH_SHIFT]; }

RZ_INLINE uint64_t rz_epoch_of(rz_cell cell) {
  return (uint64_t)rz_batches[cell >> RZ_BATCH_SHIFT].lap << RZ_EPOCH_BITS | cell >> RZ_EPOCH_SHIFT;
}

RZ_INLINE bool rz_same_batch(rz_cell a, rz_cell b) { return (a ^ b) >> RZ_BATCH_SHIFT == 0; }

// In these, `own` is of an access that this thread is making.

RZ_INLINE bool rz_is_own(const rz_thread_state *self, rz_cell cell, rz_cell own) {
  return rz_same_batch(cell, own) ||
         rz_batches[cell >> RZ_BATCH_SHIFT].component == self->timeline.component;
}

// Cell 0 has.
RZ_INLINE bool rz_happened_before(const rz_thread_state *self, rz_cell cell, rz_cell own) {
  return RZ_LIKELY(rz_same_batch(cell, own)) ||
         self->timeline.clock.times[rz_batches[cell >> RZ_BATCH_SHIFT].component] >=
             rz_epoch_of(cell);
}

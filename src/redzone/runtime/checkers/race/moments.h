// Hands out moments, and tells from the one in a cell whose it was.
//
// A thread takes a batch of moments at a time. A cell has only the low bits of a moment's number,
// so the history is wiped well before those come round again.
#pragma once

#include "process/thread.h"

enum { RZ_BATCH_BITS = 10, RZ_BATCH_SHIFT = RZ_MOMENT_SHIFT + RZ_BATCH_BITS };

struct rz_batch {
  rz_thread_id thread;
  uint16_t component;
  uint16_t lap; // the high bits of its moments
};
extern struct rz_batch *rz_batches;

void rz_moments_init(void);

// Returns the thread's new stamp.
RZ_ASIDE rz_cell rz_moment_begin(rz_racer *self);

// Returns a number above those of all moments so far, and below those that begin from now on.
uint64_t rz_moments_cut(void);

RZ_INLINE rz_cell rz_stamp_of(rz_racer *self) {
  return rz_cell_load(&self->stamp) ?: rz_moment_begin(self);
}

RZ_INLINE struct rz_batch rz_batch_of(rz_cell cell) { return rz_batches[cell >> RZ_BATCH_SHIFT]; }

// Whether the access in `cell` happened before that in `own`, which this thread is making.
RZ_INLINE bool rz_happened_before(const rz_racer *self, rz_cell cell, rz_cell own) {
  if (RZ_LIKELY((cell ^ own) >> RZ_BATCH_SHIFT == 0))
    return true;
  struct rz_batch batch = rz_batch_of(cell);
  uint64_t moment = (uint64_t)batch.lap << RZ_MOMENT_BITS | cell >> RZ_MOMENT_SHIFT;
  return self->clock.times[batch.component] >= moment;
}

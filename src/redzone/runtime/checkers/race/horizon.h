// Tells which of a thread's accesses can never race again, since every other thread comes after
// them. Those need no cell, so data that a thread reads piecemeal between releases needs no rows.
#pragma once

#include "checkers/race/epochs.h"

// Set once the program has a handler, which could run on a thread that otherwise only waits.
extern atomic_bool rz_may_handle_signals;

// Whether `cell` is such a one of this thread's. It may say no wrongly.
RZ_PRESERVE_ALL bool rz_is_behind_horizon(rz_thread_state *self, rz_cell cell);

// The same for one from long ago, by what is known without asking the other threads.
RZ_INLINE bool rz_is_far_behind(const rz_thread_state *self, rz_cell cell, rz_cell own) {
  return !rz_same_batch(cell, own) && rz_is_own(self, cell, own) &&
         rz_epoch_of(cell) <= self->timeline.horizon;
}

// What the race checker keeps for each thread.
#pragma once

#include "checkers/race/cell.h"
#include "checkers/race/clock.h"
#include "checkers/race/order.h"
#include "checkers/race/pool.h"
#include "process/thread.h"

// Found, and waiting until it is safe to report. `other` is RZ_CELL_FREED for a use after free.
struct rz_race {
  rz_cell own, other;
  enum rz_kind own_kind, other_kind;
  uintptr_t granule;
  struct rz_range access;
};

// The thread has taken in a key's clock, as it was at this version of its stripe.
struct rz_memory_of_key {
  rz_key key;
  uint64_t version;
  bool was_acquired; // or else it waits in `unfenced`
};

// See is_repeated_loop.
struct rz_recorded_loop {
  uintptr_t begin;
  size_t how, count;
  ptrdiff_t stride;
  uint64_t generation;
};

enum { RZ_RACES_AT_ONCE = 4, RZ_REMEMBERED_KEYS = 64, RZ_RECORDED_LOOPS = 8192 };

// A thread, as race mode knows it. thread_state.h has the rules.
typedef struct rz_race_thread {
  _Atomic rz_cell stamp; // its epoch, placed as in a cell; 0 until the next access starts one
  struct rz_filter *filter;
  struct rz_timeline timeline; // its own, or that of the fiber which it runs
  atomic_bool is_single_threaded;
  unsigned race_count;
  struct rz_row_cache rows;
  atomic_int *has_begun;                    // its creator waits on this
  _Atomic(const struct rz_thread *) joined; // while it waits for that thread's end, however long
  rz_thread_id joined_id;
  struct rz_race races[RZ_RACES_AT_ONCE];
  struct rz_memory_of_key keys[RZ_REMEMBERED_KEYS];
  struct rz_recorded_loop *loops;
} rz_thread_state;
RZ_THREAD_STATE(race);

// Null until the thread first needs it, and again after the thread has ended.
extern RZ_THREAD_LOCAL rz_thread_state *rz_own_state;

RZ_INLINE bool rz_is_single_threaded(void) {
  return rz_own_state &&
         atomic_load_explicit(&rz_own_state->is_single_threaded, memory_order_relaxed);
}

// The range is put to a new use, so its history and its keys go.
void rz_start_afresh(struct rz_range range);

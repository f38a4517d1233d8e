// Race mode's side of core/mode.h.
#pragma once

#include "race/cell.h"
#include "race/clock.h"
#include "race/observers.h"
#include "race/order.h"

#define RZ_MODE_NAME "race"
#define RZ_MODE_FINDS_RACES true
#define RZ_MODE_HALTS false
#define RZ_MODE_STATUS 66
#define RZ_MODE_VARIABLE "TSAN_OPTIONS"
#define RZ_MODE_DEFAULTS(what) __tsan_default_##what

// Found, and waiting until it is safe to report.
struct rz_race {
  rz_cell own, other;
  uintptr_t granule;
  struct rz_range access;
};

// The thread has taken in a key's clock, as it was at this version of its stripe.
struct rz_memory_of_key {
  rz_key key;
  uint64_t version;
  bool was_acquired; // or else it waits in `unfenced`
};

enum { RZ_RACES_AT_ONCE = 4, RZ_REMEMBERED_KEYS = 64 };

// A thread, as race mode knows it. racer.h has the rules.
typedef struct rz_mode_thread {
  _Atomic rz_cell stamp; // its moment, placed as in a cell; 0 until the next access starts one
  atomic_bool is_solo;
  bool has_slot;
  uint16_t slot;
  unsigned race_count;
  struct rz_filter *filter;
  uint64_t moment; // its latest
  struct rz_clock clock;
  struct rz_clock fenced;   // its clock at its last release fence
  struct rz_clock unfenced; // what its relaxed loads have read, for its next acquire fence
  atomic_int *has_begun;    // its creator waits on this
  struct rz_race races[RZ_RACES_AT_ONCE];
  struct rz_memory_of_key keys[RZ_REMEMBERED_KEYS];
} rz_racer;

// Null until the thread first needs it, and again after the thread has ended.
extern RZ_THREAD_LOCAL rz_racer *rz_own_racer;

RZ_INLINE bool rz_is_solo(void) {
  return rz_own_racer && atomic_load_explicit(&rz_own_racer->is_solo, memory_order_relaxed);
}

// The range is put to a new use, so its history and its keys go.
void rz_start_afresh(struct rz_range range);

RZ_INLINE void rz_mode_open_slot(uintptr_t slot, size_t slot_size, uintptr_t begin, size_t size) {
  (void)slot, (void)slot_size;
  if (!rz_is_solo())
    rz_start_afresh((struct rz_range){begin, begin + size});
}

RZ_INLINE void rz_mode_close_slot(uintptr_t slot, size_t slot_size) { (void)slot, (void)slot_size; }

RZ_INLINE bool rz_mode_maybe_freed(uintptr_t address) {
  (void)address;
  return true;
}

RZ_INLINE bool rz_mode_surely_valid(uintptr_t begin, size_t size) {
  (void)begin, (void)size;
  return rz_is_solo();
}

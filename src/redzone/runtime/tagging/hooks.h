// The side of core/mode.h that modes tag and mte have in common.
#pragma once

#include "core/arch.h"

#define RZ_MODE_HAS_TAGS true
#define RZ_MODE_STATUS 99

typedef uint8_t rz_tag;
enum { RZ_TAG_GRANULE = 16, RZ_ENDED_LOCALS = 256 };

// A local whose life is over. tagging/locals.c keeps a thread's latest.
struct rz_ended_local {
  uintptr_t pointer;
  size_t size;
  const struct rz_local *local;
  bool has_returned;
};

struct rz_mode_thread {
  atomic_bool is_asleep; // see tag/sleep_x86_64.c
  size_t ended_count;
  struct rz_ended_local ended[RZ_ENDED_LOCALS];
};

RZ_INLINE void rz_mode_open_slot(uintptr_t slot, size_t slot_size, uintptr_t begin, size_t size) {
  (void)slot, (void)slot_size, (void)begin, (void)size;
}

RZ_INLINE void rz_mode_close_slot(uintptr_t slot, size_t slot_size) { (void)slot, (void)slot_size; }

RZ_INLINE bool rz_mode_maybe_freed(uintptr_t address) {
  (void)address;
  return true;
}

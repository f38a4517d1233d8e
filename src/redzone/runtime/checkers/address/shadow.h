// Address mode's shadow, which says what memory may be accessed.
//
// One shadow byte describes each 8-byte granule of memory. It says how many bytes are valid from
// the start of that granule on:
//
//   0          RZ_REACH or more, or memory that we know nothing of
//   1..239     RZ_REACH minus that many
//   240..255   none, and why
//
// So [p, p + n) is valid if shadow + p % 8 + n <= RZ_REACH, and one compare checks many fields.
// A count may be too low, but only ever ends at a granule's edge if it is.
#pragma once

#include "address_abi.h"
#include "base/arch.h"

RZ_INLINE uint8_t *rz_shadow(uintptr_t address) {
  return (uint8_t *)(address / RZ_GRANULE + RZ_SHADOW_OFFSET);
}

// The shadow of the shadow is unreadable, so a wild pointer into it faults.
RZ_INLINE struct rz_range rz_shadow_range(void) {
  return (struct rz_range){(uintptr_t)rz_shadow(0), (uintptr_t)rz_shadow(RZ_ADDRESS_LIMIT)};
}

RZ_INLINE bool rz_has_shadow(uintptr_t address) {
  return address < RZ_ADDRESS_LIMIT && !rz_range_has(rz_shadow_range(), address);
}

void rz_shadow_init(void);

// `begin` is a granule's. A granule that the range ends in counts as part of it.
void rz_shadow_poison(uintptr_t begin, size_t size, enum rz_poison why);
void rz_shadow_clear(uintptr_t begin, size_t size);

// Describe an object of exactly `size` bytes. `mark_end` expects the shadow to be clear already.
void rz_shadow_open(uintptr_t begin, size_t size);
void rz_shadow_mark_end(uintptr_t begin, size_t size);

// rz_shadow_ramps[size % 8] holds the shadow around the end of a heap block, with the granule that
// holds the first byte past it at RZ_RAMP_END.
enum { RZ_RAMP_END = 64, RZ_RAMP_SIZE = 128 };
extern uint8_t rz_shadow_ramps[RZ_GRANULE][RZ_RAMP_SIZE];

bool rz_is_mapped(uintptr_t address);

// How many of the first `limit` bytes at `begin` are valid. It calls no function and uses no
// vector register, so that the code behind a failed check has little to save.
RZ_INLINE size_t rz_shadow_valid_prefix(uintptr_t begin, size_t limit) {
  uintptr_t granule = rz_align_down(begin, RZ_GRANULE);
  for (;;) {
    uint8_t shadow = *rz_shadow(granule);
    size_t valid = shadow < RZ_REACH ? RZ_REACH - shadow : 0;
    uintptr_t end = rz_max(granule + valid, begin);
    if (end - begin >= limit)
      return limit;
    if (valid < RZ_GRANULE)
      return end - begin;
    granule += rz_align_down(valid, RZ_GRANULE);
  }
}

// Copy 4 or more bytes, by overlapping moves that write nothing past the end.
RZ_INLINE void rz_shadow_copy(uint8_t *to, const uint8_t *from, size_t count) {
#define RZ_MOVE(offset, width) __builtin_memcpy_inline(to + (offset), from + (offset), width)
  if (count <= 8) {
    RZ_MOVE(0, 4), RZ_MOVE(count - 4, 4);
  } else if (count <= 16) {
    RZ_MOVE(0, 8), RZ_MOVE(count - 8, 8);
  } else if (count <= 32) {
    RZ_MOVE(0, 16), RZ_MOVE(count - 16, 16);
  } else {
    RZ_MOVE(0, 32), RZ_MOVE(count - 32, 32);
  }
#undef RZ_MOVE
}

RZ_INLINE bool rz_shadow_is_freed(uintptr_t address) {
  return *rz_shadow(address) == RZ_POISON_FREED;
}

// A quick test that may say no wrongly.
RZ_INLINE bool rz_shadow_is_surely_valid(uintptr_t begin, size_t size) {
  // With no bytes to access, the pointer may be wild and have no shadow.
  return size - 1 < RZ_REACH && *rz_shadow(begin) + begin % RZ_GRANULE + size <= RZ_REACH;
}

// Address mode's side of core/mode.h.
#pragma once

#include "address/shadow.h"

#include <signal.h>

#define RZ_MODE_NAME "address"
#define RZ_MODE_HAS_RED_ZONES true
#define RZ_MODE_ON_FAULT(info, context) rz_address_on_fault(info, context)

bool rz_address_on_fault(const siginfo_t *info, const ucontext_t *context);

enum { RZ_FRAME_CLASSES = 11 };

// A growable list whose storage never moves, so that other threads and signal handlers can read it.
struct rz_areas {
  struct rz_range *items;
  atomic_size_t count;
};

// A local or a global that --strict has looked up. It holds while `*witness` equals `value`, and
// the shadow byte at `guard` is poison.
struct rz_memo {
  struct rz_range range;
  const uintptr_t *witness;
  uintptr_t value;
  const uint8_t *guard;
};
enum { RZ_MEMOS = 64, RZ_MEMO_STRETCH_LOG = 10 }; // each KiB of addresses maps to one

struct rz_mode_thread {
  uintptr_t rings;                     // see frames.h
  size_t ring_sizes[RZ_FRAME_CLASSES]; // 0 until a ring is first used
  size_t laps[RZ_FRAME_CLASSES];       // the offset at which each ring's current lap begins
  struct rz_areas stack_areas;         // parts of real stacks that may hold red zones
  struct rz_areas tls_areas;           // its copies of padded thread-local variables
  bool has_unwound;
  struct rz_memo memos[RZ_MEMOS];
};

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

// Slots up to this size take their shadow from a table.
enum { RZ_QUICK_SLOT = 64 * RZ_GRANULE, RZ_SLOT_HEADER = 2 * RZ_GRANULE };

RZ_INLINE void rz_mode_open_slot(uintptr_t slot, size_t slot_size, uintptr_t begin, size_t size) {
  if (RZ_LIKELY(slot_size <= RZ_QUICK_SLOT && begin == slot + RZ_SLOT_HEADER)) {
    const uint8_t *ramp = &rz_shadow_ramps[size % RZ_GRANULE][RZ_RAMP_END - size / RZ_GRANULE];
    rz_shadow_copy(rz_shadow(slot), ramp - 2, slot_size / RZ_GRANULE);
    rz_shadow(slot)[0] = rz_shadow(slot)[1] = RZ_POISON_HEAP;
    return;
  }
  uintptr_t end = rz_align_up(begin + size, RZ_GRANULE);
  rz_shadow_poison(slot, begin - slot, RZ_POISON_HEAP);
  rz_shadow_open(begin, size);
  rz_shadow_poison(end, slot + slot_size - end, RZ_POISON_HEAP);
}

extern const uint8_t rz_freed_slot_shadow[RZ_QUICK_SLOT / RZ_GRANULE];

RZ_INLINE void rz_mode_close_slot(uintptr_t slot, size_t slot_size) {
  if (RZ_LIKELY(slot_size <= RZ_QUICK_SLOT))
    rz_shadow_copy(rz_shadow(slot), rz_freed_slot_shadow, slot_size / RZ_GRANULE);
  else
    rz_shadow_poison(slot + RZ_SLOT_HEADER, slot_size - RZ_SLOT_HEADER, RZ_POISON_FREED);
}

RZ_INLINE bool rz_mode_maybe_freed(uintptr_t address) {
  return *rz_shadow(address) == RZ_POISON_FREED;
}

RZ_INLINE bool rz_mode_surely_valid(uintptr_t begin, size_t size) {
  // With no bytes to access, the pointer may be wild and have no shadow.
  return size - 1 < RZ_REACH && *rz_shadow(begin) + begin % RZ_GRANULE + size <= RZ_REACH;
}

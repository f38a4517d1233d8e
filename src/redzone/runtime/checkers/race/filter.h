// The filter, which keeps repeated accesses out of the runtime.
//
// A thread's filter lists the accesses that the history already has for its current epoch. Checked
// code tests it inline, and enters the runtime only for the others. instrument/race/x86_64.py
// knows this layout.
//
// It is a direct-mapped cache with an entry for each granule of a window, and it never errs:
//
//   63           56 55        48 47                0
//   | not written  |  not read  |  granule + salt  |
//
// The salt is less than the window, so an address with another salt has another place. Raising the
// salt therefore empties the filter. An access is listed if
//
//   ((address + salt) ^ entry) & needed == 0
//
// where `needed` has the bits of the address and of its bytes.
#pragma once

#include "checkers/race/cell.h"

#define RZ_WIDEST_WINDOW RZ_MIB
#define RZ_FILTER_ADDRESS_BITS (((uint64_t)1 << 48) - RZ_GRANULE)
// Entries past the window, always empty, that a wide test may read.
enum { RZ_PADDING_ENTRIES = RZ_WIDEST_TEST / RZ_GRANULE };

struct rz_filter {
  uint64_t generation; // it rises whenever anything is dropped
  // What is needed of an access's first granule and of the next: [is_write][size - 1][position].
  uint64_t head[2][RZ_GRANULE][RZ_GRANULE];
  uint64_t tail[2][RZ_GRANULE][RZ_GRANULE];
  uint64_t whole[2]; // and of a whole granule
  uint64_t salt;
  uint64_t mask; // turns an address into the offset of its entry
  uint64_t entries[];
};

// The entries of this thread's filter. Until it has one, those of a filter that lists nothing.
RZ_EXPORT extern RZ_THREAD_LOCAL const uint64_t *__redzone_filter;

struct rz_filter *rz_filter_new(void);

// Make it ready for a thread that is one of so many. The more there are, the less each gets.
void rz_filter_prepare(struct rz_filter *filter, size_t threads);

// Null stands for none.
void rz_filter_use(const struct rz_filter *filter);

void rz_filter_empty(struct rz_filter *filter);

// These take whole granules.
void rz_filter_drop(struct rz_filter *filter, struct rz_range range);
void rz_filter_add_range(struct rz_filter *filter, struct rz_range range, bool is_write);

RZ_INLINE uint64_t *rz_filter_entry(struct rz_filter *filter, uintptr_t granule) {
  return (uint64_t *)((char *)filter->entries + (granule & filter->mask));
}

// What is listed as written is also listed as read.
RZ_INLINE uint64_t rz_filter_bits(unsigned bytes, bool is_write) {
  return (uint64_t)(is_write ? bytes * 0x101 : bytes) << 48;
}

RZ_INLINE bool rz_filter_lists(struct rz_filter *filter, uintptr_t granule, unsigned bytes,
                               bool is_write) {
  uint64_t needed = RZ_FILTER_ADDRESS_BITS | rz_filter_bits(bytes, is_write);
  return !(((granule + filter->salt) ^ *rz_filter_entry(filter, granule)) & needed);
}

RZ_INLINE void rz_filter_add(struct rz_filter *filter, uintptr_t granule, unsigned bytes,
                             bool is_write) {
  uint64_t *entry = rz_filter_entry(filter, granule);
  uint64_t salted = granule + filter->salt;
  uint64_t old = *entry;
  old = __builtin_unpredictable((old ^ salted) << 16) ? salted | rz_filter_bits(0xff, true) : old;
  *entry = old & ~rz_filter_bits(bytes, is_write);
}

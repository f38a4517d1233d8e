// The shadow cell, which is the unit of a granule's history.
//
// A cell remembers one access to some bytes of an aligned granule of eight. One without bytes is
// vacant. What kind of access it was follows from where the cell is kept.
//
//   63        34 33   32 31       8 7     0
//   |   epoch   |   0   |   site   | bytes |
#pragma once

#include "base/base.h"
#include "race_abi.h"

typedef uint64_t rz_cell;

enum {
  RZ_CELL_BYTES = 0xff,
  RZ_SITE_SHIFT = 8,
  RZ_SITE_BITS = 24,
  RZ_EPOCH_SHIFT = 34,
  RZ_EPOCH_BITS = 64 - RZ_EPOCH_SHIFT, // the low ones of its number
};

#define RZ_CELL_SITE ((((rz_cell)1 << RZ_SITE_BITS) - 1) << RZ_SITE_SHIFT)
#define RZ_CELL_EPOCH (~(rz_cell)0 << RZ_EPOCH_SHIFT)

// The stamp of an epoch that has happened before nothing, and so stops every quick path.
#define RZ_NEVER RZ_CELL_EPOCH
#define RZ_CELL_FREED (RZ_NEVER | RZ_CELL_BYTES)

// An atomic kind is the plain one, plus RZ_ATOMIC_READ.
enum rz_kind { RZ_PLAIN_READ, RZ_PLAIN_WRITE, RZ_ATOMIC_READ, RZ_ATOMIC_WRITE, RZ_KINDS };

RZ_INLINE bool rz_is_write(enum rz_kind kind) { return kind & RZ_PLAIN_WRITE; }
RZ_INLINE bool rz_is_atomic(enum rz_kind kind) { return kind & RZ_ATOMIC_READ; }

// Other threads change cells at any time. Each value that they leave there is true on its own.
RZ_INLINE rz_cell rz_cell_load(const _Atomic rz_cell *at) {
  return atomic_load_explicit(at, memory_order_relaxed);
}

RZ_INLINE void rz_cell_store(_Atomic rz_cell *at, rz_cell cell) {
  atomic_store_explicit(at, cell, memory_order_relaxed);
}

RZ_INLINE rz_cell rz_cell_of(rz_cell stamp, uint32_t site, unsigned bytes) {
  return stamp | site << RZ_SITE_SHIFT | bytes;
}

RZ_INLINE uint32_t rz_cell_site(rz_cell cell) { return (uint32_t)cell >> RZ_SITE_SHIFT; }
RZ_INLINE unsigned rz_cell_bytes(rz_cell cell) { return cell & RZ_CELL_BYTES; }

RZ_INLINE bool rz_same_epoch(rz_cell a, rz_cell b) { return (a ^ b) >> RZ_EPOCH_SHIFT == 0; }

// Whether the two differ in nothing but their bytes.
RZ_INLINE bool rz_same_origin(rz_cell a, rz_cell b) { return (a ^ b) >> RZ_SITE_SHIFT == 0; }

// The bytes of the granule at `granule` that lie in `range`, which must touch it.
RZ_INLINE unsigned rz_bytes_in(uintptr_t granule, struct rz_range range) {
  unsigned first = rz_max(range.begin, granule) - granule;
  unsigned end = rz_min(range.end - granule, RZ_GRANULE);
  return (1U << end) - (1U << first);
}

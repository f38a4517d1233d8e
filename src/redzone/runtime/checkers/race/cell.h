// The shadow cell, which is the unit of a granule's history.
//
// A cell remembers one access to some bytes of an aligned granule of eight.
// One without bytes is vacant, and 0 also says that no more of the granule's cells follow.
//
//   63        34 33      10    9       8     7     0
//   |   epoch   |   site   | plain | write | bytes |
#pragma once

#include "base/base.h"
#include "race_abi.h"

typedef uint64_t rz_cell;

enum {
  RZ_CELL_BYTES = 0xff,
  RZ_CELL_WRITE = 1 << 8,
  RZ_CELL_PLAIN = 1 << 9, // not atomic
  RZ_CELL_KIND = RZ_CELL_WRITE | RZ_CELL_PLAIN,
  RZ_SITE_SHIFT = 10,
  RZ_SITE_BITS = 24,
  RZ_EPOCH_SHIFT = RZ_SITE_SHIFT + RZ_SITE_BITS,
  RZ_EPOCH_BITS = 64 - RZ_EPOCH_SHIFT, // the low ones of its number
};

#define RZ_CELL_SITE ((((rz_cell)1 << RZ_SITE_BITS) - 1) << RZ_SITE_SHIFT)

// Other threads change cells at any time. Each value that they leave there is true on its own.
RZ_INLINE rz_cell rz_cell_load(const _Atomic rz_cell *at) {
  return atomic_load_explicit(at, memory_order_relaxed);
}

RZ_INLINE void rz_cell_store(_Atomic rz_cell *at, rz_cell cell) {
  atomic_store_explicit(at, cell, memory_order_relaxed);
}

RZ_INLINE uint32_t rz_cell_site(rz_cell cell) { return (cell & RZ_CELL_SITE) >> RZ_SITE_SHIFT; }

// Whether two accesses to the same byte race, unless something orders them.
RZ_INLINE bool rz_cells_conflict(rz_cell a, rz_cell b) {
  return ((a | b) & RZ_CELL_KIND) == RZ_CELL_KIND;
}

// Whether all that conflicts with `weaker` also conflicts with `cell`.
RZ_INLINE bool rz_cell_covers(rz_cell cell, rz_cell weaker) {
  return !(weaker & ~cell & RZ_CELL_KIND);
}

// The bytes of the granule at `granule` that lie in `range`, which must touch it.
RZ_INLINE unsigned rz_bytes_in(uintptr_t granule, struct rz_range range) {
  unsigned first = rz_max(range.begin, granule) - granule;
  unsigned end = rz_min(range.end - granule, RZ_GRANULE);
  return (1U << end) - (1U << first);
}

// An entry holds a granule's accesses of one kind: for each byte, the last.
//
// It is a cell for as long as one will do. After that it is split, and names a row of cells, which
// divide the granule into equal parts. The row is made so long that an access covers its parts
// whole. So it is written without a look, and a miss in the cache does not stall the program.
//
//   63        34 33   32 31               0
//   |   epoch   |   1   |       row        |
//
// All cells of the row happened before the end of that epoch, which is RZ_NEVER if there is no such
// epoch. So a test of order treats both forms alike.
//
// No lock is taken. An entry keeps its row until its memory is freed or the row is behind the
// horizon, so a store that comes late still lands in the right granule.
#pragma once

#include "checkers/race/epochs.h"
#include "checkers/race/sites.h"

#define RZ_SPLIT ((rz_cell)1 << 32)

RZ_INLINE size_t rz_entry_length(rz_cell entry) {
  return entry & RZ_SPLIT ? rz_row_length(entry) : 1;
}

RZ_INLINE rz_cell rz_entry_cell(rz_cell entry, size_t index) {
  return entry & RZ_SPLIT ? rz_cell_load(rz_row_cells(entry) + index) : entry;
}

// Whether `bytes` are whole parts of a row of that order.
RZ_INLINE bool rz_fills_parts(unsigned bytes, unsigned order) {
  uint8_t bytes_not_last_in_part = 0x557700 >> 8 * order;
  return !((bytes ^ bytes >> 1) & bytes_not_last_in_part);
}

// Each part that the cell touches gets its share, and keeps nothing else.
RZ_INLINE void rz_row_store(rz_row row, rz_cell cell) {
  unsigned width_log = RZ_GREATEST_ORDER - rz_row_order(row);
#pragma nounroll
  for (unsigned bytes = rz_cell_bytes(cell); bytes;) {
    unsigned part = __builtin_ctz(bytes) >> width_log;
    unsigned later = bytes & ~0U << ((part + 1) << width_log);
    rz_cell_store(rz_row_cells(row) + part, (cell & ~(rz_cell)RZ_CELL_BYTES) | (bytes ^ later));
    bytes = later;
  }
}

// Whether it is one cell, of the epoch of `stamp`, and has all of `bytes`.
RZ_INLINE bool rz_entry_covers(rz_cell entry, rz_cell stamp, unsigned bytes) {
  return (entry ^ stamp) >> 32 == 0 && !(bytes & ~entry);
}

// Two threads that reach a granule at the same instant want the same entry, and the loser looks
// again. A thread that was the last to be there spares itself that cost.
RZ_INLINE bool rz_entry_replace(_Atomic rz_cell *at, rz_cell old, rz_cell new, bool is_own) {
  if (!is_own)
    return atomic_compare_exchange_strong(at, &old, new);
  atomic_store_explicit(at, new, memory_order_release);
  return true;
}

// Add `cell` to the entry `old` at `at`, which happened before it, if that takes no new row.
RZ_INLINE bool rz_entry_add_quickly(_Atomic rz_cell *at, rz_cell old, rz_cell cell, bool is_own) {
  if (old & RZ_SPLIT) {
    if (!rz_fills_parts(rz_cell_bytes(cell), rz_row_order(old)) ||
        !rz_entry_replace(at, old, (old & ~RZ_CELL_EPOCH) | (cell & RZ_CELL_EPOCH), is_own))
      return false;
    rz_row_store(old, cell);
    return true;
  }
  if (rz_cell_bytes(old & ~cell)) {
    uint32_t site = rz_cell_site(cell);
    if (!rz_same_origin(old, cell))
      site = rz_same_epoch(old, cell)
                 ? rz_merged_site_cached(rz_cell_site(old), site, rz_cell_bytes(cell))
                 : 0;
    if (!site)
      return false;
    cell = rz_cell_of(cell & RZ_CELL_EPOCH, site, rz_cell_bytes(old | cell));
  }
  return rz_entry_replace(at, old, cell, is_own);
}

// Add it in any case. But unless `insists`, give false if the entry did not happen before it.
RZ_PRESERVE_ALL bool rz_entry_add(rz_thread_state *self, _Atomic rz_cell *at, rz_cell cell,
                                  bool insists);

// Set the entries to `fill`. Their rows go back to `cache` or, if that is null, are only emptied.
void rz_entries_reset(_Atomic rz_cell *first, size_t count, rz_cell fill,
                      struct rz_row_cache *cache);

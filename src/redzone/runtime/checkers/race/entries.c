#include "checkers/race/entries.h"

#include "checkers/race/horizon.h"
#include "checkers/race/sites.h"

// Replace the entry by one with a longer row, which has `cell` too.
static RZ_PRESERVE_ALL bool lengthen(rz_thread_state *self, _Atomic rz_cell *at, rz_cell old,
                                     rz_cell cell, rz_cell stamp) {
  unsigned order = 1;
  while (!rz_fills_parts(rz_cell_bytes(cell), order))
    order++;
  rz_row row = rz_row_take(&self->rows, order, old & RZ_SPLIT ? old : 0);
  if (!row)
    return true;
  for (size_t i = 0; i < rz_entry_length(old); i++)
    rz_row_store(row, rz_entry_cell(old, i));
  rz_row_store(row, cell);
  if (rz_entry_replace(at, old, stamp | RZ_SPLIT | row, rz_is_own(self, old, cell)))
    return true;
  rz_row_put_unused(&self->rows, row);
  return false;
}

// One cell that stands for both, or 0.
RZ_INLINE rz_cell joined_cells(rz_thread_state *self, rz_cell old, rz_cell cell) {
  if (!rz_cell_bytes(old & ~cell))
    return cell;
  if (!rz_same_epoch(old, cell))
    return rz_is_behind_horizon(self, old) ? cell : 0;
  uint32_t site = rz_cell_site(cell);
  if (site != rz_cell_site(old))
    site = rz_site_merge(rz_cell_site(old), site, rz_cell_bytes(cell));
  return site ? rz_cell_of(cell & RZ_CELL_EPOCH, site, rz_cell_bytes(old | cell)) : 0;
}

// False if it needs a longer row.
RZ_INLINE bool add_to_row(rz_row row, rz_cell cell) {
  bool fits = rz_fills_parts(rz_cell_bytes(cell), rz_row_order(row));
  if (fits)
    rz_row_store(row, cell);
  return fits;
}

// Whether all of it, but for the bytes of `cell`, happened before that.
RZ_INLINE bool rest_happened_before(const rz_thread_state *self, rz_cell entry, rz_cell cell) {
  for (size_t i = 0; i < rz_entry_length(entry); i++) {
    rz_cell old = rz_entry_cell(entry, i);
    if (rz_cell_bytes(old & ~cell) && !rz_happened_before(self, old, cell))
      return false;
  }
  return true;
}

RZ_PRESERVE_ALL bool rz_entry_add(rz_thread_state *self, _Atomic rz_cell *at, rz_cell cell,
                                  bool insists) {
  for (;;) {
    rz_cell old = RZ_LOAD(*at);
    rz_cell stamp = cell & RZ_CELL_EPOCH;
    bool is_own = rz_is_own(self, old, cell);
    if (!rz_happened_before(self, old, cell)) {
      if (!insists)
        return false;
      stamp = rest_happened_before(self, old, cell) ? stamp : RZ_NEVER;
    }
    if (old & RZ_SPLIT && !rz_same_batch(old, cell) && rz_is_behind_horizon(self, old)) {
      // Each other thread has synchronised since it could last have been at the row.
      if (!rz_entry_replace(at, old, cell, false))
        continue;
      rz_row_put(&self->rows, old);
      return true;
    }
    if (old & RZ_SPLIT) {
      rz_cell entry = (old & ~RZ_CELL_EPOCH) | stamp;
      if (entry != old && !rz_entry_replace(at, old, entry, is_own))
        continue;
      if (add_to_row(entry, cell) || lengthen(self, at, entry, cell, stamp))
        return true;
    } else {
      rz_cell both = old == RZ_CELL_FREED ? cell : joined_cells(self, old, cell);
      if (both ? rz_entry_replace(at, old, both, is_own) : lengthen(self, at, old, cell, stamp))
        return true;
    }
  }
}

static RZ_NOINLINE void reset_split(_Atomic rz_cell *at, rz_cell fill, struct rz_row_cache *cache) {
  if (cache) {
    // Of two threads that wrongly reset it at once, only one gets the row.
    rz_cell old = atomic_exchange(at, fill);
    if (old & RZ_SPLIT)
      rz_row_put(cache, old);
    return;
  }
  rz_cell old = rz_cell_load(at);
  if (!(old & RZ_SPLIT))
    return;
  for (size_t i = 0; i < rz_row_length(old); i++)
    rz_cell_store(rz_row_cells(old) + i, 0);
  rz_entry_replace(at, old, old & ~RZ_CELL_EPOCH, false);
}

RZ_ALWAYS_INLINE void rz_entries_reset(_Atomic rz_cell *first, size_t count, rz_cell fill,
                                       struct rz_row_cache *cache) {
  for (_Atomic rz_cell *at = first; at < first + count; at++) {
    rz_cell old = rz_cell_load(at);
    if (RZ_UNLIKELY(old & RZ_SPLIT))
      reset_split(at, fill, cache);
    else if (fill || old) // a page that only ever holds 0 costs no memory
      rz_cell_store(at, fill);
  }
}

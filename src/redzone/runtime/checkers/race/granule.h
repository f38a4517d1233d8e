// Checks one granule's part of an access against its history, and adds it.
//
// An access takes the place only of earlier ones of its kind that happened before it: whatever
// would race with those also races with this one. So a granule keeps few cells, and loses no race.
#pragma once

#include "checkers/race/access.h"
#include "checkers/race/horizon.h"
#include "checkers/race/sheets.h"

// Keep the races of `cell`, which is the part of `access` that lies in the granule.
RZ_PRESERVE_ALL void rz_granule_check(rz_thread_state *self, const struct rz_access *access,
                                      uintptr_t granule, rz_cell cell);

// And add it to the history.
RZ_PRESERVE_ALL void rz_granule_record(rz_thread_state *self, const struct rz_access *access,
                                       uintptr_t granule, rz_cell cell);

// Neighbours that one access wrote are likely to be accessed next.
RZ_INLINE void list_neighbours(struct rz_filter *filter, uintptr_t granule,
                               const _Atomic rz_cell *entry, rz_cell written) {
  enum { COUNT = 16 };
  size_t index = granule / RZ_GRANULE % COUNT;
  uint64_t *listed = rz_filter_entry(filter, granule) - index;
  uint64_t all = granule - index * RZ_GRANULE + filter->salt;
  entry -= index;
#pragma unroll
  for (size_t i = 0; i < COUNT; i++, all += RZ_GRANULE)
    if (RZ_LIKELY(rz_cell_load(entry + i) == written))
      listed[i] = all;
}

// How far rz_granule_record_quickly goes before it gives up.
enum rz_effort {
  // It calls nothing, and each step is one store that is true on its own. So it needs few
  // registers, and a signal's handler may come between the steps.
  RZ_LEAST_EFFORT,
  RZ_ANY_BUT_RACES, // for a caller between rz_enter and rz_leave
};

// The same for a plain access that races with nothing, and the filter then lists it. Its site is
// `site` or else the one that is cached for `site_key`.
RZ_INLINE bool rz_granule_record_quickly(rz_thread_state *self, uintptr_t granule, unsigned bytes,
                                         bool is_write, uint32_t site, uint64_t site_key,
                                         enum rz_effort effort) {
  struct rz_chunk *chunk = rz_chunk_at(granule);
  rz_cell stamp = effort == RZ_LEAST_EFFORT ? rz_cell_load(&self->stamp) : rz_stamp_of(self);
  if (RZ_UNLIKELY(!chunk) || RZ_UNLIKELY(!stamp))
    return false;
  _Atomic rz_cell *writes = rz_entry_in(chunk, granule, RZ_PLAIN_WRITE);
  _Atomic rz_cell *entry = rz_entry_in(chunk, granule, is_write);
  site = site ?: rz_site_cached(site_key);
  rz_cell written = rz_cell_load(writes);
  rz_cell last_write = written ?: rz_cell_load(&rz_page_in(chunk, granule)->whole);
  if (rz_entry_covers(last_write, stamp, bytes)) {
    if (rz_cell_bytes(last_write) == RZ_CELL_BYTES)
      list_neighbours(self->filter, granule, writes, written);
    else
      rz_filter_add(self->filter, granule, rz_cell_bytes(last_write), true);
    return true;
  }
  if (RZ_UNLIKELY(!site) || RZ_UNLIKELY(!rz_happened_before(self, last_write, stamp)))
    return false;

  rz_cell cell = rz_cell_of(stamp, site, bytes);
  unsigned marks =
      RZ_LOAD(*rz_marks_in(chunk, granule)) & bytes * (RZ_SHARED_MARK | RZ_ATOMIC_MARK);
  if (RZ_UNLIKELY(marks)) {
    if (is_write || marks > RZ_CELL_BYTES)
      return false;
    if (marks != bytes || !rz_sheet_add_quickly(self, granule, cell)) {
      if (effort == RZ_LEAST_EFFORT)
        return false;
      rz_sheet_add(self, granule, RZ_PLAIN_READ, cell);
    }
  } else {
    rz_cell read = rz_cell_load(rz_entry_in(chunk, granule, RZ_PLAIN_READ));
    if (RZ_UNLIKELY(!rz_happened_before(self, read, cell)))
      return false;
    rz_cell old = is_write ? written : read;
    if (!old)
      rz_page_add(rz_page_in(chunk, granule), 1 << is_write);
    bool is_added =
        rz_is_far_behind(self, old, cell)
            ? !(old & RZ_SPLIT) && rz_entry_replace(entry, old, cell, true)
            : rz_entry_add_quickly(entry, old, cell, rz_is_own(self, old ?: last_write, cell));
    if (!is_added && (effort == RZ_LEAST_EFFORT || !rz_entry_add(self, entry, cell, false)))
      return false;
  }
  rz_filter_add(self->filter, granule, bytes, is_write);
  return true;
}

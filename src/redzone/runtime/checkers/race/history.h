// Where the history of each granule is kept.
//
// The address space is cut into chunks, each of which gets its history when first accessed. That
// has a plane for each kind of access, with one entry for each granule, and a plane costs memory
// only where it is used. Two things lie beside them:
//
// - A write of whole pages, by the allocation of a large block or a mapping, is one cell a page.
// - Reads and atomics that are not ordered after those in their entry go to sheets: see sheets.h.
#pragma once

#include "base/arch.h"
#include "checkers/race/entries.h"

#define RZ_CHUNK (4 * RZ_MIB)

enum {
  RZ_LINE = 64,
  RZ_PLANE_CELLS = (RZ_CHUNK + 5 * RZ_LINE) / RZ_GRANULE, // padded to spread over a cache's sets
};

// What a page has, beyond a bit for each plane.
enum { RZ_HAS_MARKS = 1 << RZ_KINDS, RZ_HAS_KEYS = 2 << RZ_KINDS };

struct rz_page {
  _Atomic rz_cell whole;
  _Atomic(struct rz_sheet *) sheets;
  _Atomic uint64_t lines_in_sheets;
  _Atomic uint8_t has;
};

// A granule's marks say for which bytes there is more to see than its two plain entries. The low
// half is for reads in sheets, and the high half for atomics. A plain write clears both.
enum { RZ_SHARED_MARK = 1, RZ_ATOMIC_MARK = 1 << RZ_GRANULE };

struct rz_chunk {
  _Atomic rz_cell planes[RZ_KINDS][RZ_PLANE_CELLS];
  _Atomic uint16_t marks[RZ_CHUNK / RZ_GRANULE];
  struct rz_page pages[RZ_CHUNK / RZ_PAGE];
  _Atomic(struct rz_sync *) keys[RZ_CHUNK / RZ_LINE]; // see sync.h
  _Atomic uintptr_t begin;
};

extern _Atomic(struct rz_chunk *) *rz_chunks;

void rz_history_init(void);
RZ_PRESERVE_ALL struct rz_chunk *rz_chunk_new(uintptr_t address);

// Forget the accesses to the granules that the range touches, and its keys. `fill` is then their
// last write. `cache` is as for rz_entries_reset.
void rz_history_reset(struct rz_range range, rz_cell fill, struct rz_row_cache *cache);

// The same for whole pages, at a cost for each page. A vast range gets `fill` only at its start.
void rz_history_reset_pages(struct rz_range pages, rz_cell fill, struct rz_row_cache *cache);

// Forget every access, while other threads go on.
void rz_history_wipe(void);

// Null if it has no history yet.
RZ_INLINE struct rz_chunk *rz_chunk_at(uintptr_t address) {
  return RZ_LOAD(rz_chunks[address % RZ_ADDRESS_LIMIT / RZ_CHUNK]);
}

RZ_INLINE struct rz_chunk *rz_chunk_for(uintptr_t address) {
  struct rz_chunk *chunk = rz_chunk_at(address);
  return RZ_LIKELY(chunk) ? chunk : rz_chunk_new(address);
}

RZ_INLINE struct rz_page *rz_page_in(struct rz_chunk *chunk, uintptr_t address) {
  return &chunk->pages[address % RZ_CHUNK / RZ_PAGE];
}

RZ_INLINE _Atomic rz_cell *rz_entry_in(struct rz_chunk *chunk, uintptr_t address,
                                       enum rz_kind kind) {
  return &chunk->planes[kind][address % RZ_CHUNK / RZ_GRANULE];
}

RZ_INLINE _Atomic uint16_t *rz_marks_in(struct rz_chunk *chunk, uintptr_t address) {
  return &chunk->marks[address % RZ_CHUNK / RZ_GRANULE];
}

RZ_INLINE void rz_page_add(struct rz_page *page, unsigned has) {
  if (RZ_UNLIKELY(!(RZ_LOAD(page->has) & has)))
    page->has |= has;
}

// The part of the range that lies in the page of `begin`, from there on.
RZ_INLINE struct rz_range rz_part_in_page(uintptr_t begin, uintptr_t end) {
  return (struct rz_range){begin, rz_min(end, rz_align_down(begin, RZ_PAGE) + RZ_PAGE)};
}

RZ_INLINE struct rz_range rz_whole_granules(struct rz_range range) {
  return (struct rz_range){rz_align_down(range.begin, RZ_GRANULE),
                           rz_align_up(range.end, RZ_GRANULE)};
}

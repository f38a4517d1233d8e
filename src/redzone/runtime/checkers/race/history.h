// Where the cells of each granule are kept.
//
// The address space is cut into chunks, each of which gets its history when first accessed. That
// has several planes, each with one cell for each granule. A plane costs memory only where it is
// needed, and each line of 64 bytes knows how many it uses: its depth. The few granules that need
// more cells than there are planes have a read set, a list of further ones.
#pragma once

#include "base/arch.h"
#include "checkers/race/cell.h"

#define RZ_CHUNK (4 * RZ_MIB)

enum {
  RZ_LINE = 64,
  RZ_PLANES = 7,
  RZ_LINE_DEPTH = 0x0f,
  RZ_LINE_HAS_KEYS = 0x10,
  RZ_PLANE_CELLS = (RZ_CHUNK + 5 * RZ_LINE) / RZ_GRANULE, // padded to spread over a cache's sets
};

// It stays with its granule for good.
struct rz_read_set {
  _Atomic rz_cell cells[7];
  struct rz_read_set *next;
};

struct rz_chunk {
  _Atomic uint8_t lines[RZ_CHUNK / RZ_LINE];
  struct rz_sync *keys[RZ_CHUNK / RZ_LINE]; // see sync.h
  _Atomic(struct rz_read_set *) read_sets[RZ_CHUNK / RZ_GRANULE];
  _Atomic rz_cell planes[RZ_PLANES * RZ_PLANE_CELLS];
};

extern _Atomic(struct rz_chunk *) *rz_chunks;

void rz_history_init(void);
RZ_PRESERVE_ALL struct rz_chunk *rz_chunk_new(uintptr_t address);

// Give the granule more cells, and return one that is 0.
RZ_PRESERVE_ALL _Atomic rz_cell *rz_read_set_grow(uintptr_t granule);

// Empty the cells of the granules that the range touches, and forget its keys.
void rz_history_forget(struct rz_range range);

// Empty every cell, while other threads go on.
void rz_history_wipe(void);

// The start of the first line from `address` on that has any history or key, or else `end`.
uintptr_t rz_history_next(uintptr_t address, uintptr_t end);

// Null if it has no history yet.
RZ_INLINE struct rz_chunk *rz_chunk_at(uintptr_t address) {
  return RZ_LOAD(rz_chunks[address % RZ_ADDRESS_LIMIT / RZ_CHUNK]);
}

RZ_INLINE struct rz_chunk *rz_chunk_for(uintptr_t address) {
  struct rz_chunk *chunk = rz_chunk_at(address);
  return RZ_LIKELY(chunk) ? chunk : rz_chunk_new(address);
}

RZ_INLINE _Atomic uint8_t *rz_line_in(struct rz_chunk *chunk, uintptr_t address) {
  return &chunk->lines[address % RZ_CHUNK / RZ_LINE];
}

// The granule's cell in the first plane. The others follow at steps of RZ_PLANE_CELLS.
RZ_INLINE _Atomic rz_cell *rz_cells_in(struct rz_chunk *chunk, uintptr_t granule) {
  return &chunk->planes[granule % RZ_CHUNK / RZ_GRANULE];
}

RZ_INLINE struct rz_read_set *rz_read_set_at(uintptr_t granule) {
  return RZ_LOAD(rz_chunk_at(granule)->read_sets[granule % RZ_CHUNK / RZ_GRANULE]);
}

RZ_INLINE void rz_line_deepen(_Atomic uint8_t *line, unsigned depth) {
  uint8_t old = RZ_LOAD(*line);
  while ((old & RZ_LINE_DEPTH) < depth &&
         !atomic_compare_exchange_weak(line, &old, (old & ~RZ_LINE_DEPTH) | depth)) {
  }
}

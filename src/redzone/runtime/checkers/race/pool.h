// The memory of race mode's own records. Callers are between rz_enter and rz_leave.
#pragma once

#include "base/system.h"
#include "checkers/race/cell.h"

extern struct rz_lock rz_pool_lock; // nothing is locked inside it

void rz_pool_init(void);

// Blocks of any size, which hold whatever they last did. Each has the room that rz_pool_size says.
void *rz_pool_take(size_t size);
void rz_pool_put(void *block, size_t size);

RZ_INLINE size_t rz_pool_size(size_t size) { return (size_t)2 << rz_log2(size - 1); }

// Zeroed memory that is never given back.
void *rz_pool_extend(size_t size);

// A row is 2, 4 or 8 cells. Its name is the number of its first pair, and then its order: the
// logarithm of its length. No row is named 0.
typedef uint32_t rz_row;
enum { RZ_ROW_ORDER_BITS = 2, RZ_GREATEST_ORDER = 3 };

extern _Atomic rz_cell (*rz_row_memory)[2];

RZ_INLINE unsigned rz_row_order(rz_row row) { return row % (1 << RZ_ROW_ORDER_BITS); }
RZ_INLINE size_t rz_row_length(rz_row row) { return (size_t)1 << rz_row_order(row); }

RZ_INLINE _Atomic rz_cell *rz_row_cells(rz_row row) {
  return rz_row_memory[row >> RZ_ROW_ORDER_BITS];
}

// A thread's unused rows, by order.
struct rz_row_cache {
  rz_row first[RZ_GREATEST_ORDER + 1];
  uint32_t count[RZ_GREATEST_ORDER + 1];
  rz_row waiting; // given back, and in no list yet
};

// Its cells are vacant. Another thread may still be using the row that it is to replace, so that is
// given back only along with it. The result is 0 if there is no more room.
RZ_PRESERVE_ALL rz_row rz_row_take(struct rz_row_cache *cache, unsigned order, rz_row replaced);
RZ_PRESERVE_ALL void rz_row_put(struct rz_row_cache *cache, rz_row row);

// For a row that has replaced nothing after all.
RZ_PRESERVE_ALL void rz_row_put_unused(struct rz_row_cache *cache, rz_row row);

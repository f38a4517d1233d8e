#include "checkers/race/pool.h"

#include "checkers/race/caps.h"

#define POOL_MEMORY (256 * RZ_GIB)
#define MOST_PAIRS ((size_t)1 << (32 - RZ_ROW_ORDER_BITS))

// Rows pass between threads in lists of this length.
enum { ROWS_IN_BATCH = 256 };

struct rz_lock rz_pool_lock;
_Atomic rz_cell (*rz_row_memory)[2];

static char *pool_memory;
static atomic_size_t pool_memory_used;
static void *unused_blocks[64]; // a list for each power of two

// By a row's first pair: the next unused row, or else the row that it replaced. A racy program can
// make us write to a row that has been given back, so these lie apart.
static rz_row *row_links;
static atomic_size_t pairs_used = ROWS_IN_BATCH;
static struct batches {
  rz_row *first_rows;
  size_t count;
} unused_rows[RZ_GREATEST_ORDER + 1];

void rz_pool_init(void) {
  pool_memory = rz_private_memory(POOL_MEMORY);
  rz_row_memory = rz_private_memory(MOST_PAIRS * sizeof *rz_row_memory);
  row_links = rz_private_memory(MOST_PAIRS * sizeof *row_links);
  for (size_t order = 1; order <= RZ_GREATEST_ORDER; order++)
    unused_rows[order].first_rows = rz_private_memory(MOST_PAIRS / ROWS_IN_BATCH * sizeof(rz_row));
}

void *rz_pool_extend(size_t size) {
  enum { CACHE_LINE = 64 };
  size_t offset = atomic_fetch_add(&pool_memory_used, rz_align_up(size, CACHE_LINE));
  if (offset + size > POOL_MEMORY)
    RZ_FAIL("what race mode knows of locks, atomics and shared data needs more than 256 GiB.");
  // A page that is read before it is written takes two faults, and the second stops all processors.
  volatile char *start = pool_memory + offset;
  if (size <= RZ_PAGE)
    start[0] = start[size - 1] = 0;
  return pool_memory + offset;
}

void *rz_pool_take(size_t size) {
  void **list = &unused_blocks[rz_log2(rz_pool_size(size))];
  rz_lock(&rz_pool_lock);
  void **block = *list;
  if (block)
    *list = *block;
  rz_unlock(&rz_pool_lock);
  return block ?: rz_pool_extend(rz_pool_size(size));
}

void rz_pool_put(void *block, size_t size) {
  void **list = &unused_blocks[rz_log2(rz_pool_size(size))];
  rz_lock(&rz_pool_lock);
  *(void **)block = *list;
  *list = block;
  rz_unlock(&rz_pool_lock);
}

RZ_INLINE rz_row *link_of(rz_row row) { return &row_links[row >> RZ_ROW_ORDER_BITS]; }

static rz_row make_batch(unsigned order) {
  size_t pairs = (size_t)1 << (order - 1);
  size_t begin = atomic_fetch_add(&pairs_used, ROWS_IN_BATCH * pairs);
  if (begin + ROWS_IN_BATCH * pairs > MOST_PAIRS) {
    rz_limit_reached(RZ_LIMIT_ROWS);
    return 0;
  }
  rz_row first = 0;
  for (size_t index = ROWS_IN_BATCH; index--;) {
    rz_row row = (begin + index * pairs) << RZ_ROW_ORDER_BITS | order;
    *link_of(row) = first;
    first = row;
  }
  return first;
}

static RZ_PRESERVE_ALL void take_batch_of_rows(struct rz_row_cache *cache, unsigned order) {
  struct batches *batches = &unused_rows[order];
  rz_lock(&rz_pool_lock);
  rz_row first = batches->count ? batches->first_rows[--batches->count] : 0;
  rz_unlock(&rz_pool_lock);
  cache->first[order] = first ?: make_batch(order);
  cache->count[order] = ROWS_IN_BATCH;
}

RZ_PRESERVE_ALL rz_row rz_row_take(struct rz_row_cache *cache, unsigned order, rz_row replaced) {
  if (!cache->first[order])
    take_batch_of_rows(cache, order);
  rz_row row = cache->first[order];
  if (!row)
    return 0;
  rz_row next = cache->first[order] = *link_of(row);
  cache->count[order]--;
  // Rows that have been given back lie all over the memory.
  __builtin_prefetch(link_of(next), 1);
  __builtin_prefetch(rz_row_cells(next), 1);
  *link_of(row) = replaced;
  for (size_t i = 0; i < rz_row_length(row); i++)
    rz_cell_store(rz_row_cells(row) + i, 0);
  return row;
}

// The cache keeps one batch, so that a thread which takes and puts by turns needs no lock.
static RZ_PRESERVE_ALL void put_batch_of_rows(struct rz_row_cache *cache, unsigned order) {
  rz_row first = cache->first[order];
  rz_row last = first;
  for (size_t count = 1; count < ROWS_IN_BATCH && *link_of(last); count++)
    last = *link_of(last);
  cache->first[order] = *link_of(last);
  cache->count[order] = ROWS_IN_BATCH;
  *link_of(last) = 0;
  struct batches *batches = &unused_rows[order];
  rz_lock(&rz_pool_lock);
  batches->first_rows[batches->count++] = first;
  rz_unlock(&rz_pool_lock);
}

RZ_INLINE void put_one_row(struct rz_row_cache *cache, rz_row row) {
  unsigned order = rz_row_order(row);
  *link_of(row) = cache->first[order];
  cache->first[order] = row;
  if (++cache->count[order] == 2 * ROWS_IN_BATCH)
    put_batch_of_rows(cache, order);
}

RZ_PRESERVE_ALL void rz_row_put_unused(struct rz_row_cache *cache, rz_row row) {
  put_one_row(cache, row);
}

// It waits for the next, so that its link is in the cache when it is read.
RZ_PRESERVE_ALL void rz_row_put(struct rz_row_cache *cache, rz_row row) {
  __builtin_prefetch(link_of(row), 1);
  rz_row due = cache->waiting;
  cache->waiting = row;
  for (rz_row replaced; due; due = rz_row_order(replaced) < rz_row_order(due) ? replaced : 0) {
    replaced = *link_of(due);
    put_one_row(cache, due);
  }
}

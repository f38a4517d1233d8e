#include "checkers/race/history.h"

#include "base/system.h"
#include "checkers/race/sheets.h"
#include "checkers/race/sync.h"

#include <sys/mman.h>

#define CHUNK_STRIDE rz_align_up(sizeof(struct rz_chunk), 2 * RZ_MIB)

// A vast range is seldom all used, and its pages' records would take memory at once.
#define LONGEST_FILLED (256 * RZ_MIB)
#define FILLED_OF_LONGER (256 * RZ_KIB)

_Atomic(struct rz_chunk *) *rz_chunks;
static atomic_size_t chunks_used;

static struct rz_chunk *chunk_numbered(size_t number) {
  return (struct rz_chunk *)(RZ_HISTORY_BASE + number * CHUNK_STRIDE);
}

void rz_history_init(void) {
  rz_reserve((struct rz_range){RZ_HISTORY_BASE, RZ_HISTORY_BASE + RZ_HISTORY_SIZE},
             PROT_READ | PROT_WRITE);
  rz_chunks = rz_private_memory(RZ_ADDRESS_LIMIT / RZ_CHUNK * sizeof *rz_chunks);
}

RZ_PRESERVE_ALL struct rz_chunk *rz_chunk_new(uintptr_t address) {
  size_t number = atomic_fetch_add(&chunks_used, 1);
  if (number >= RZ_HISTORY_SIZE / CHUNK_STRIDE)
    RZ_FAIL("race mode cannot follow accesses that are spread over more than 3 TiB.");
  struct rz_chunk *chunk = chunk_numbered(number);
  struct rz_chunk *other = NULL;
  chunk->begin = rz_align_down(address, RZ_CHUNK);
  return atomic_compare_exchange_strong(&rz_chunks[address % RZ_ADDRESS_LIMIT / RZ_CHUNK], &other,
                                        chunk)
             ? chunk
             : other;
}

// All that a granule seldom has. `part` is whole granules of one page.
static RZ_NOINLINE void reset_marked(struct rz_chunk *chunk, struct rz_range part,
                                     struct rz_row_cache *cache) {
  struct rz_page *page = rz_page_in(chunk, part.begin);
  size_t count = (part.end - part.begin) / RZ_GRANULE;
  for (enum rz_kind kind = RZ_ATOMIC_READ; kind < RZ_KINDS; kind++)
    if (RZ_LOAD(page->has) & 1 << kind)
      rz_entries_reset(rz_entry_in(chunk, part.begin, kind), count, 0, cache);
  _Atomic uint16_t *marks = rz_marks_in(chunk, part.begin);
  for (size_t i = 0; i < count; i++)
    if (RZ_LOAD(marks[i]))
      RZ_STORE(marks[i], 0);
  rz_sheets_reset(page, part, cache);
}

RZ_INLINE void reset_accesses(struct rz_chunk *chunk, struct rz_range part, rz_cell fill,
                              struct rz_row_cache *cache) {
  struct rz_page *page = rz_page_in(chunk, part.begin);
  size_t count = (part.end - part.begin) / RZ_GRANULE;
  if (fill)
    rz_page_add(page, 1 << RZ_PLAIN_WRITE);
  unsigned has = RZ_LOAD(page->has);
  if (RZ_UNLIKELY(rz_cell_load(&page->whole)))
    rz_cell_store(&page->whole, 0);
  if (has & 1 << RZ_PLAIN_WRITE)
    rz_entries_reset(rz_entry_in(chunk, part.begin, RZ_PLAIN_WRITE), count, fill, cache);
  if (has & 1 << RZ_PLAIN_READ)
    rz_entries_reset(rz_entry_in(chunk, part.begin, RZ_PLAIN_READ), count, 0, cache);
  if (has & RZ_HAS_MARKS)
    reset_marked(chunk, part, cache);
}

RZ_ALWAYS_INLINE void rz_history_reset(struct rz_range range, rz_cell fill,
                                       struct rz_row_cache *cache) {
  range = rz_whole_granules(range);
  for (uintptr_t at = range.begin; at < range.end;) {
    struct rz_chunk *chunk = fill ? rz_chunk_for(at) : rz_chunk_at(at);
    if (!chunk) {
      at = rz_align_down(at, RZ_CHUNK) + RZ_CHUNK;
      continue;
    }
    struct rz_range part = rz_part_in_page(at, range.end);
    struct rz_page *page = rz_page_in(chunk, at);
    reset_accesses(chunk, part, fill, cache);
    if (RZ_LOAD(page->has) & RZ_HAS_KEYS)
      rz_syncs_forget(part);
    if (cache && !fill && part.end - part.begin == RZ_PAGE && RZ_LOAD(page->has))
      RZ_STORE(page->has, 0);
    at = part.end;
  }
}

RZ_NOINLINE void rz_history_reset_pages(struct rz_range pages, rz_cell fill,
                                        struct rz_row_cache *cache) {
  rz_history_reset(pages, 0, cache);
  uintptr_t end =
      pages.end - pages.begin > LONGEST_FILLED ? pages.begin + FILLED_OF_LONGER : pages.end;
  for (uintptr_t at = pages.begin; fill && at < end; at += RZ_PAGE)
    rz_cell_store(&rz_page_in(rz_chunk_for(at), at)->whole, fill);
}

void rz_history_wipe(void) {
  for (size_t number = 0; number < chunks_used; number++) {
    struct rz_chunk *chunk = chunk_numbered(number);
    uintptr_t begin = chunk->begin;
    for (uintptr_t at = begin; at < begin + RZ_CHUNK; at += RZ_PAGE)
      reset_accesses(chunk, (struct rz_range){at, at + RZ_PAGE}, 0, NULL);
  }
}

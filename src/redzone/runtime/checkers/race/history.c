#include "checkers/race/history.h"

#include "base/system.h"
#include "checkers/race/caps.h"
#include "checkers/race/sync.h"

#include <sys/mman.h>

#define CHUNK_STRIDE rz_align_up(sizeof(struct rz_chunk), 2 * RZ_MIB)
#define MOST_READ_SETS (256 * RZ_MIB / sizeof(struct rz_read_set))

// A shorter range keeps the depth of its lines, which it is likely to need again.
#define LONG_RANGE (32 * RZ_KIB)

_Atomic(struct rz_chunk *) *rz_chunks;
static atomic_size_t chunks_used, read_sets_used;
static struct rz_read_set *all_read_sets;

static struct rz_chunk *chunk_numbered(size_t number) {
  return (struct rz_chunk *)(RZ_HISTORY_BASE + number * CHUNK_STRIDE);
}

void rz_history_init(void) {
  rz_reserve((struct rz_range){RZ_HISTORY_BASE, RZ_HISTORY_BASE + RZ_HISTORY_SIZE},
             PROT_READ | PROT_WRITE);
  rz_chunks = rz_private_memory(RZ_ADDRESS_LIMIT / RZ_CHUNK * sizeof *rz_chunks);
  all_read_sets = rz_private_memory(MOST_READ_SETS * sizeof *all_read_sets);
}

RZ_PRESERVE_ALL struct rz_chunk *rz_chunk_new(uintptr_t address) {
  size_t number = atomic_fetch_add(&chunks_used, 1);
  if (number >= RZ_HISTORY_SIZE / CHUNK_STRIDE)
    RZ_FAIL("race mode cannot follow accesses that are spread over more than 1.5 TiB.");
  struct rz_chunk *other = NULL;
  _Atomic(struct rz_chunk *) *entry = &rz_chunks[address % RZ_ADDRESS_LIMIT / RZ_CHUNK];
  return atomic_compare_exchange_strong(entry, &other, chunk_numbered(number))
             ? chunk_numbered(number)
             : other;
}

RZ_PRESERVE_ALL _Atomic rz_cell *rz_read_set_grow(uintptr_t granule) {
  struct rz_chunk *chunk = rz_chunk_at(granule);
  size_t number =
      read_sets_used < MOST_READ_SETS ? atomic_fetch_add(&read_sets_used, 1) : MOST_READ_SETS;
  if (number >= MOST_READ_SETS) {
    rz_limit_reached(RZ_LIMIT_READ_SETS);
    _Atomic rz_cell *last = rz_cells_in(chunk, granule) + (RZ_PLANES - 1) * RZ_PLANE_CELLS;
    rz_cell_store(last, 0);
    return last;
  }
  struct rz_read_set *set = &all_read_sets[number];
  _Atomic(struct rz_read_set *) *first = &chunk->read_sets[granule % RZ_CHUNK / RZ_GRANULE];
  while (!atomic_compare_exchange_weak(first, &set->next, set)) {
  }
  return set->cells;
}

uintptr_t rz_history_next(uintptr_t address, uintptr_t end) {
  for (address = rz_align_down(address, RZ_LINE); address < end;) {
    struct rz_chunk *chunk = rz_chunk_at(address);
    if (!chunk) {
      address = rz_align_down(address, RZ_CHUNK) + RZ_CHUNK;
    } else if (RZ_LOAD(*rz_line_in(chunk, address))) {
      return address;
    } else {
      bool is_clear_page = address % RZ_PAGE == 0 &&
                           !~rz_match_64_bytes((const void *)rz_line_in(chunk, address), 0);
      address += is_clear_page ? RZ_PAGE : RZ_LINE;
    }
  }
  return end;
}

RZ_INLINE void empty_cells(_Atomic rz_cell *first, size_t count) {
  for (size_t i = 0; i < count; i++)
    rz_cell_store(&first[i], 0);
}

static void empty_read_set(struct rz_read_set *set) {
  empty_cells(set->cells, RZ_COUNT(set->cells));
}

// `part` is whole granules of one line.
RZ_INLINE void forget_in_line(struct rz_range part, bool may_shrink) {
  struct rz_chunk *chunk = rz_chunk_at(part.begin);
  _Atomic uint8_t *line = rz_line_in(chunk, part.begin);
  unsigned state = RZ_LOAD(*line);
  size_t depth = state & RZ_LINE_DEPTH;
  size_t count = (part.end - part.begin) / RZ_GRANULE;
  for (size_t plane = 0; plane < depth; plane++)
    empty_cells(rz_cells_in(chunk, part.begin) + plane * RZ_PLANE_CELLS, count);
  if (RZ_UNLIKELY(depth == RZ_PLANES))
    for (uintptr_t granule = part.begin; granule < part.end; granule += RZ_GRANULE)
      for (struct rz_read_set *set = rz_read_set_at(granule); set; set = set->next)
        empty_read_set(set);
  if (RZ_UNLIKELY(state & RZ_LINE_HAS_KEYS))
    rz_syncs_forget(part);
  else if (may_shrink && count == RZ_LINE / RZ_GRANULE)
    RZ_STORE(*line, 0);
}

void rz_history_forget(struct rz_range range) {
  uintptr_t at = rz_align_down(range.begin, RZ_GRANULE);
  uintptr_t end = rz_align_up(range.end, RZ_GRANULE);
  bool is_long = end - at >= LONG_RANGE;
  while ((at = rz_max(at, rz_history_next(at, end))) < end) {
    struct rz_range part = {at, rz_min(end, rz_align_down(at, RZ_LINE) + RZ_LINE)};
    forget_in_line(part, is_long);
    at = part.end;
    if (at == end)
      break;
  }
}

void rz_history_wipe(void) {
  for (size_t number = 0; number < chunks_used; number++) {
    uintptr_t planes = (uintptr_t)chunk_numbered(number)->planes;
    rz_zero(planes, (uintptr_t)chunk_numbered(number + 1) - planes);
  }
  for (size_t number = 0; number < rz_min(read_sets_used, MOST_READ_SETS); number++)
    empty_read_set(&all_read_sets[number]);
}

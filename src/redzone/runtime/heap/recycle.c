#include "heap/recycle.h"

#include "heap/spans.h"

#include <sys/mman.h>

#define MOST_RECYCLED (32 * RZ_MIB)

enum { KEEP_SOURCE_MAPPED = 4 }; // MREMAP_DONTUNMAP, which older headers lack

uintptr_t rz_recycled_end;

typedef struct rz_range memory_of_heap(struct rz_range range);

static struct rz_range heap_itself(struct rz_range range) { return range; }

static void release_whole_pages(struct rz_range range) {
  range = (struct rz_range){rz_align_up(range.begin, RZ_PAGE), rz_align_down(range.end, RZ_PAGE)};
  if (range.begin < range.end)
    rz_release_pages(range);
}

static bool move_pages(struct rz_range from, uintptr_t to) {
  size_t size = from.end - from.begin;
  return RZ_SYSCALL(mremap, from.begin, size, size,
                    MREMAP_MAYMOVE | MREMAP_FIXED | KEEP_SOURCE_MAPPED, to) == (long)to;
}

// The kernel keeps moved pages as a mapping apart, and a process may have only so many.
static void merge_mappings(struct rz_range range) {
  size_t size = range.end - range.begin;
  RZ_SYSCALL(mmap, range.begin, size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
  if (!rz_in_heap(range.begin))
    RZ_SYSCALL(madvise, range.begin, size, MADV_DONTDUMP);
  RZ_SYSCALL(madvise, range.begin, size, MADV_NOHUGEPAGE);
}

// `*end` is how far earlier calls have stocked the heap's unused part, and `most` how far they may.
static void recycle(struct rz_range range, memory_of_heap *memory_of, size_t most, uintptr_t *end) {
  uintptr_t unused = rz_align_up(rz_unit_begin(rz_units_used + 1), RZ_RECYCLED_CHUNK);
  uintptr_t limit = rz_min(unused + most, RZ_HEAP_BASE + RZ_HEAP_SIZE);
  uintptr_t first = rz_align_up(range.begin, RZ_RECYCLED_CHUNK);
  uintptr_t from = first;
  for (uintptr_t to = rz_max(*end, unused); from + RZ_RECYCLED_CHUNK <= range.end && to < limit;) {
    if (!move_pages(memory_of((struct rz_range){from, from + RZ_RECYCLED_CHUNK}),
                    memory_of((struct rz_range){to, to}).begin))
      break;
    from += RZ_RECYCLED_CHUNK;
    *end = to += RZ_RECYCLED_CHUNK;
  }
  if (from > first)
    merge_mappings(memory_of((struct rz_range){first, from}));
  release_whole_pages(memory_of(range));
}

void rz_recycle_heap(struct rz_range range) {
  recycle(range, heap_itself, MOST_RECYCLED, &rz_recycled_end);
}

void rz_recycle_shadow_of(struct rz_range range) {
  static uintptr_t end;
  recycle(range, rz_ask_shadow_of, 8 * MOST_RECYCLED, &end);
}

#include "d/blocks.h"

#include "base/system.h"
#include "events.h"

#include <sys/mman.h>

#define GC_GRANULE ((size_t)16) // no two blocks share one
#define GC_PAGE (4 * RZ_KIB)
#define GC_REGION (16 * RZ_MIB)
#define GC_ADDRESS_LIMIT ((uintptr_t)1 << 48)

// The numbers of the records for a stretch of addresses. A block is listed under the granules of
// its first page, and then once for each further page. Entries are never cleared: a stale one names
// a record that does not hold the address.
static struct gc_region {
  uint32_t by_granule[GC_REGION / GC_GRANULE];
  uint32_t by_page[GC_REGION / GC_PAGE];
} **gc_regions;

// The leak check reads these as roots, so a block that the collector keeps is no leak.
static struct rz_gc_block *gc_records; // number 0 is never used
static size_t gc_record_count, gc_record_limit, first_unused_record;
static uint32_t *unscanned; // marked blocks, with room for them all
static struct rz_range gc_extent = {UINTPTR_MAX, 0};

// Null if the kernel refuses.
static void *remapped(void *old, size_t old_size, size_t size) {
  long begin = old ? RZ_SYSCALL(mremap, old, old_size, size, MREMAP_MAYMOVE)
                   : RZ_SYSCALL(mmap, 0, size, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return begin < 0 ? NULL : (void *)begin;
}

static RZ_COLD bool grow_records(void) {
  size_t old = gc_record_limit;
  size_t limit = rz_max(2 * old, 4096);
  if (!gc_regions)
    gc_regions = rz_private_memory(GC_ADDRESS_LIMIT / GC_REGION * sizeof(void *));
  uint32_t *numbers = limit <= UINT32_MAX ? remapped(NULL, 0, limit * sizeof *numbers) : NULL;
  struct rz_gc_block *records =
      numbers ? remapped(gc_records, old * sizeof *records, limit * sizeof *records) : NULL;
  if (!records)
    return false;
  RZ_SYSCALL(munmap, unscanned, old * sizeof *unscanned);
  unscanned = numbers;
  gc_records = records;
  gc_record_limit = limit;
  gc_record_count = rz_max(gc_record_count, 1);
  return true;
}

static struct gc_region *region_for(uintptr_t address) {
  struct gc_region **region = &gc_regions[address / GC_REGION];
  if (RZ_UNLIKELY(!*region))
    *region = rz_private_memory(sizeof **region);
  return *region;
}

struct rz_gc_block *__redzone_gc_add(uintptr_t begin, size_t size) {
  size_t number = first_unused_record;
  if (number)
    first_unused_record = gc_records[number].used;
  else if (gc_record_count < gc_record_limit || grow_records())
    number = gc_record_count++;
  else
    return NULL;
  gc_records[number] = (struct rz_gc_block){.begin = begin, .size = size};

  uintptr_t at = rz_ask_address_of(begin);
  uintptr_t end = at + size;
  gc_extent = (struct rz_range){rz_min(gc_extent.begin, at), rz_max(gc_extent.end, end + 1)};
  uintptr_t next_page = rz_align_up(at + 1, GC_PAGE);
  for (struct gc_region *first = region_for(at); at < rz_min(end, next_page); at += GC_GRANULE)
    first->by_granule[at % GC_REGION / GC_GRANULE] = number;
  for (at = next_page; at < end; at += GC_PAGE)
    region_for(at)->by_page[at % GC_REGION / GC_PAGE] = number;
  return &gc_records[number];
}

void __redzone_gc_remove(struct rz_gc_block *block) {
  *block = (struct rz_gc_block){.used = first_unused_record};
  first_unused_record = block - gc_records;
}

RZ_INLINE struct rz_gc_block *gc_block_holding(uintptr_t pointer, uintptr_t address) {
  const struct gc_region *region = gc_regions[address / GC_REGION];
  if (!region)
    return NULL;
  struct rz_gc_block *block = &gc_records[region->by_granule[address % GC_REGION / GC_GRANULE]];
  if (pointer - block->begin >= block->size)
    block = &gc_records[region->by_page[address % GC_REGION / GC_PAGE]];
  return pointer - block->begin < block->size ? block : NULL;
}

RZ_INLINE struct rz_gc_block *gc_block_at(uintptr_t pointer) {
  uintptr_t address = rz_ask_address_of(pointer);
  if (address < gc_extent.begin || address >= gc_extent.end)
    return NULL;
  return gc_block_holding(pointer, address) ?: gc_block_holding(pointer - 1, address - 1);
}

struct rz_gc_block *__redzone_gc_find(uintptr_t pointer) { return gc_block_at(pointer); }

struct rz_gc_block *__redzone_gc_records(size_t *count) {
  *count = gc_record_count;
  return gc_records;
}

void __redzone_gc_mark(uintptr_t begin, uintptr_t end) {
  for (size_t pending = 0;;) {
    for (begin = rz_align_up(begin, sizeof begin); begin + sizeof begin <= end;
         begin += sizeof begin) {
      struct rz_gc_block *block = gc_block_at(*(const uintptr_t *)begin);
      if (!block || block->is_marked)
        continue;
      block->is_marked = true;
      if (!(block->attributes & RZ_GC_NO_SCAN))
        unscanned[pending++] = block - gc_records;
    }
    if (!pending)
      return;
    const struct rz_gc_block *next = &gc_records[unscanned[--pending]];
    begin = next->begin;
    end = begin + next->size;
  }
}

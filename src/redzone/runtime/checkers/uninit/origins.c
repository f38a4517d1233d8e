#include "checkers/uninit/origins.h"

#include "base/index.h"
#include "findings/record.h"
#include "heap/block.h"

#include <sys/auxv.h>

static uint64_t pattern_seed;

void rz_origins_init(void) { pattern_seed = rz_word_at((const void *)getauxval(AT_RANDOM)); }

RZ_INLINE uint32_t pattern_for(uint64_t key) {
  const uint32_t even = 0x00ff00ff;
  const uint32_t lowest = RZ_PATTERN_LOWEST * 0x01010101U + RZ_PATTERN_CHOICES * 0x03020100U;
  uint32_t hash = rz_hash(rz_hash(pattern_seed, key) >> 29, key) >> 32;
  return lowest + ((hash & even) * RZ_PATTERN_CHOICES >> 8 & even) +
         ((hash >> 8 & even) * RZ_PATTERN_CHOICES & ~even);
}

RZ_ALWAYS_INLINE uint32_t rz_pattern_of_heap(rz_trace_id allocated) {
  return pattern_for(allocated);
}

static struct origin_table {
  const struct rz_local_origin *origins; // which go when their library is closed
  size_t count;
} origin_tables[1 << 16];
static atomic_size_t origin_table_count;

RZ_EXPORT void __redzone_uninit_register(struct rz_local_origin *origins, size_t count) {
  for (struct rz_local_origin *origin = origins; origin < origins + count; origin++) {
    origin->pattern = pattern_for((uintptr_t)origin) * 0x100000001U;
    origin->shadow = origin->pattern ^ RZ_UNINIT_KEY * 0x0101010101010101U;
    origin->start = (1 + origin->pattern % 61) << 2;
  }
  origin_tables[origin_table_count++ % RZ_COUNT(origin_tables)] =
      (struct origin_table){origins, count};
}

// The origins of computed values in memory, by their granule. A later one may take an entry.
static struct stored_origin {
  struct rz_range range;
  uint8_t first_shadow;
  struct rz_origin origin;
} stored_origins[1024];

RZ_INLINE struct stored_origin *stored_origin_for(uintptr_t address) {
  return &stored_origins[address / sizeof(uint32_t) % RZ_COUNT(stored_origins)];
}

RZ_PRESERVE_ALL void rz_origin_note_stored(uintptr_t begin, size_t size,
                                           const struct rz_origin *origin) {
  for (uintptr_t at = begin; at < begin + size; at += sizeof(uint32_t))
    *stored_origin_for(at) =
        (struct stored_origin){{begin, begin + size}, *rz_uninit_shadow(begin), *origin};
}

RZ_PRESERVE_ALL void rz_origin_at(uintptr_t address, struct rz_origin *origin) {
  const struct stored_origin *stored = stored_origin_for(address);
  if (rz_range_has(stored->range, address) &&
      stored->first_shadow == *rz_uninit_shadow(stored->range.begin)) {
    *origin = stored->origin;
    return;
  }
  *origin = (struct rz_origin){.address = address};
  // What follows the byte, and then what comes before it, as far as each is unset too.
  for (int step = 1; step >= -1; step -= 2)
    for (int i = 0; i < 4; i++) {
      uint8_t expected = *rz_uninit_shadow(address + (intptr_t)(step * i)) ^ RZ_UNINIT_KEY;
      if (!rz_is_pattern_byte(expected))
        break;
      unsigned shift = (expected - RZ_PATTERN_LOWEST) / RZ_PATTERN_CHOICES * 8;
      if (!(origin->pattern >> shift & 0xff))
        origin->pattern |= (uint32_t)expected << shift;
    }
}

static bool fits_pattern(uint32_t seen, uint32_t pattern) {
  for (int shift = 0; shift < 32; shift += 8)
    if ((seen >> shift & 0xff) && (seen ^ pattern) >> shift & 0xff)
      return false;
  return seen != 0;
}

// The start of the object that holds `address`, or 0.
static uintptr_t start_before(uintptr_t address) {
  const size_t largest_local = 8 * RZ_MIB;
  uintptr_t at = rz_align_down(address, RZ_UNINIT_GRANULE);
  for (; at && address - at < largest_local; at -= RZ_UNINIT_GRANULE)
    if (*rz_uninit_flags(at) & RZ_STARTS)
      return at;
  return 0;
}

// The locals whose pattern fits, and among them those that can also be the object at the address.
struct suspects {
  size_t count, holders;
  const struct rz_local *any, *holder;
};

static struct suspects suspect_locals(struct rz_origin seen, uintptr_t start) {
  struct suspects found = {0};
  for (size_t table = 0; table < rz_min(origin_table_count, RZ_COUNT(origin_tables)); table++)
    for (size_t i = 0; i < origin_tables[table].count; i++) {
      const struct rz_local_origin *origin = &origin_tables[table].origins[i];
      if (!fits_pattern(seen.pattern, pattern_for((uintptr_t)origin)) ||
          !rz_is_readable((uintptr_t)&origin->local) || !rz_is_local(origin->local))
        continue;
      found.count++;
      found.any = origin->local;
      if (start && origin->start == (*rz_uninit_flags(start) & RZ_STARTS) &&
          (!origin->local->size || seen.address - start < origin->local->size)) {
        found.holders++;
        found.holder = origin->local;
      }
    }
  return found;
}

static void record_allocation(rz_trace_id allocated) {
  rz_record_open("region", '{');
  rz_record_text("kind", "heap");
  rz_record_number("size", 0);
  rz_record_trace("allocation_stack", rz_trace_get(allocated));
  rz_record_close('}');
}

// For bytes that have left their object. Where several origins fit, it names none.
static void record_sole_suspect(struct rz_origin origin, struct suspects locals) {
  rz_trace_id allocated = 0;
  size_t count = locals.count;
  for (rz_trace_id id = rz_trace_after(0); id && !origin.position; id = rz_trace_after(id))
    if (fits_pattern(origin.pattern, rz_pattern_of_heap(id))) {
      allocated = id;
      count++;
    }
  if (count == 1 && allocated)
    record_allocation(allocated);
  else if (count == 1)
    rz_local_record(locals.any, 0, locals.any->size);
}

void rz_origin_record(struct rz_origin origin) {
  struct rz_block block = rz_block_at(origin.address);
  if (block.state && rz_range_has(rz_block_range(block), origin.address) &&
      fits_pattern(origin.pattern, rz_pattern_of_heap(block.header->allocated))) {
    rz_block_record(block);
    rz_record_number("offset", origin.address - block.begin);
    return;
  }
  uintptr_t start = origin.address && !block.state ? start_before(origin.address) : 0;
  struct suspects locals = suspect_locals(origin, start);
  if (locals.holders == 1) {
    rz_local_record(locals.holder, start, locals.holder->size);
    rz_record_number("offset", origin.address - start);
    return;
  }
  record_sole_suspect(origin, locals);
  if (origin.position)
    rz_record_number("offset", origin.position - 1);
}

#include "checkers/race/filter.h"

#include "base/real.h"
#include "base/system.h"

#define LIES_AT(field, distance) \
  (offsetof(struct rz_filter, field) + (distance) == offsetof(struct rz_filter, entries))
_Static_assert(LIES_AT(head, RZ_FILTER_HEAD) && LIES_AT(tail, RZ_FILTER_TAIL) &&
                   LIES_AT(whole, RZ_FILTER_WHOLE) && LIES_AT(salt, RZ_FILTER_SALT) &&
                   LIES_AT(mask, RZ_FILTER_MASK),
               "checked code reads these");

#define EVERY_BIT \
  { \
    [0 ... 1] = { [0 ... 7] = {[0 ... 7] = UINT64_MAX} } \
  }
static const struct rz_filter no_filter = {.head = EVERY_BIT,
                                           .tail = EVERY_BIT,
                                           .whole = {UINT64_MAX, UINT64_MAX},
                                           .salt = RZ_GRANULE,
                                           .mask = RZ_GRANULE,
                                           .entries = {[1 + RZ_PADDING_ENTRIES] = 0}};

RZ_THREAD_LOCAL const uint64_t *__redzone_filter = no_filter.entries;

static uint64_t needed_for(unsigned bytes, bool is_write) {
  return bytes ? RZ_FILTER_ADDRESS_BITS | (uint64_t)bytes << (is_write ? 56 : 48) : 0;
}

// The header also keeps an entry's low address bits apart from those of its granule, for which a
// processor would make the test wait for the program's last store.
struct rz_filter *rz_filter_new(void) {
  struct rz_filter *filter =
      rz_private_memory(sizeof *filter + RZ_WIDEST_WINDOW + RZ_PADDING_ENTRIES * sizeof(uint64_t));
  for (int is_write = 0; is_write < 2; is_write++) {
    for (unsigned size = 1; size <= RZ_GRANULE; size++)
      for (unsigned position = 0; position < RZ_GRANULE; position++) {
        unsigned bytes = ((1U << size) - 1) << position;
        filter->head[is_write][size - 1][position] = needed_for(bytes & RZ_CELL_BYTES, is_write);
        filter->tail[is_write][size - 1][position] = needed_for(bytes >> RZ_GRANULE, is_write);
      }
    filter->whole[is_write] = needed_for(RZ_CELL_BYTES, is_write);
  }
  return filter;
}

static RZ_NOINLINE void wipe_filter(struct rz_filter *filter) {
  rz_memset(filter->entries, 0, filter->mask + RZ_GRANULE);
  filter->salt = RZ_GRANULE; // with which no address matches an entry of 0
}

void rz_filter_prepare(struct rz_filter *filter, size_t threads) {
  enum { THREADS_AT_EACH_WIDTH = 10, MOST_HALVINGS = 4 };
  size_t halvings = threads / THREADS_AT_EACH_WIDTH * 2;
  uint64_t mask = (RZ_WIDEST_WINDOW >> rz_min(halvings, MOST_HALVINGS)) - RZ_GRANULE;
  if (mask == filter->mask)
    return;
  rz_zero((uintptr_t)filter->entries, filter->mask + RZ_GRANULE);
  filter->salt = RZ_GRANULE;
  filter->mask = mask;
  if (threads > 1 && halvings < MOST_HALVINGS) // as in rz_pool_extend
    wipe_filter(filter);
}

void rz_filter_use(const struct rz_filter *filter) {
  __redzone_filter = (filter ? filter : &no_filter)->entries;
}

RZ_ALWAYS_INLINE void rz_filter_empty(struct rz_filter *filter) {
  filter->generation++;
  filter->salt += RZ_GRANULE;
  if (RZ_UNLIKELY(filter->salt >= filter->mask))
    wipe_filter(filter);
}

// Listing a long range would only push out what is more useful there.
RZ_INLINE bool is_long(const struct rz_filter *filter, struct rz_range range) {
  return range.end - range.begin > filter->mask / 8;
}

RZ_ALWAYS_INLINE void rz_filter_drop(struct rz_filter *filter, struct rz_range range) {
  if (is_long(filter, range)) {
    rz_filter_empty(filter);
    return;
  }
  filter->generation++;
  uint64_t mask = filter->mask;
  for (uintptr_t granule = range.begin; granule < range.end; granule += RZ_GRANULE)
    filter->entries[(granule & mask) / RZ_GRANULE] = 0;
}

RZ_ALWAYS_INLINE void rz_filter_add_range(struct rz_filter *filter, struct rz_range range,
                                          bool is_write) {
  if (is_long(filter, range))
    return;
  uint64_t mask = filter->mask;
  uint64_t salt = filter->salt;
  for (uintptr_t granule = range.begin; granule < range.end; granule += RZ_GRANULE) {
    if (is_write)
      filter->entries[(granule & mask) / RZ_GRANULE] = granule + salt;
    else
      rz_filter_add(filter, granule, RZ_CELL_BYTES, false);
  }
}

#include "checkers/race/filter.h"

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
static const struct rz_filter no_filter = {
    EVERY_BIT,          EVERY_BIT,          {UINT64_MAX, UINT64_MAX},
    .salt = RZ_GRANULE, .mask = RZ_GRANULE, .entries = {[1 + RZ_PADDING_ENTRIES] = 0}};

RZ_THREAD_LOCAL const uint64_t *__redzone_filter = no_filter.entries;

// The header also keeps an entry's low address bits apart from those of its granule, for which a
// processor would make the test wait for the program's last store.
struct rz_filter *rz_filter_new(void) {
  struct rz_filter *filter =
      rz_private_memory(sizeof *filter + RZ_FILTER_WINDOW + RZ_PADDING_ENTRIES * sizeof(uint64_t));
  filter->salt = RZ_GRANULE; // with which no address matches an entry of 0
  return filter;
}

void rz_filter_use(const struct rz_filter *filter) {
  __redzone_filter = (filter ? filter : &no_filter)->entries;
}

static uint64_t needed_for(unsigned bytes, bool is_write) {
  return bytes ? RZ_FILTER_ADDRESS_BITS | (uint64_t)bytes << (is_write ? 56 : 48) : 0;
}

void rz_filter_switch(struct rz_filter *filter, bool is_on) {
  if (is_on == (filter->mask != 0))
    return;
  for (int is_write = 0; is_write < 2; is_write++) {
    for (unsigned size = 1; size <= RZ_GRANULE; size++)
      for (unsigned position = 0; position < RZ_GRANULE; position++) {
        unsigned bytes = is_on ? ((1U << size) - 1) << position : 0;
        filter->head[is_write][size - 1][position] = needed_for(bytes & RZ_CELL_BYTES, is_write);
        filter->tail[is_write][size - 1][position] = needed_for(bytes >> RZ_GRANULE, is_write);
      }
    filter->whole[is_write] = filter->head[is_write][RZ_GRANULE - 1][0];
  }
  filter->mask = is_on ? RZ_FILTER_WINDOW - RZ_GRANULE : 0;
}

void rz_filter_empty(struct rz_filter *filter) {
  filter->salt += RZ_GRANULE;
  if (RZ_UNLIKELY(filter->salt == RZ_FILTER_WINDOW)) {
    rz_zero((uintptr_t)filter->entries, RZ_FILTER_WINDOW);
    filter->salt = RZ_GRANULE;
  }
}

void rz_filter_drop(struct rz_filter *filter, struct rz_range range) {
  if (range.end - range.begin > RZ_FILTER_WINDOW / 16) {
    rz_filter_empty(filter);
    return;
  }
  for (uintptr_t granule = rz_align_down(range.begin, RZ_GRANULE); granule < range.end;
       granule += RZ_GRANULE)
    *rz_filter_entry(filter, granule) = 0;
}

// Records an access of any length.
#include "checkers/race/granule.h"

// A longer range would only push out of the filter what is more useful there.
#define LONGEST_FILTERED (RZ_FILTER_WINDOW / 4)

// Neighbouring granules mostly have the same history. This is what became of the last one's.
struct transition {
  rz_cell before[2], after[2];
  unsigned known; // 0 if there is none
};

// Whether this thread alone can have turned `before` into `after`.
RZ_INLINE bool is_own_doing(rz_cell before, rz_cell after, rz_cell probe) {
  return !after || (after ^ probe) >> RZ_EPOCH_SHIFT == 0 ||
         ((before ^ after) <= RZ_CELL_BYTES && !(after & ~before));
}

// Repeat the transition for as many granules of one line as it fits. Returns the first of the rest.
RZ_INLINE uintptr_t follow(const struct transition *last, struct rz_filter *filter,
                           struct rz_range granules) {
  struct rz_chunk *chunk = rz_chunk_for(granules.begin);
  _Atomic uint8_t *line = rz_line_in(chunk, granules.begin);
  _Atomic rz_cell *at = rz_cells_in(chunk, granules.begin);
  size_t depth = RZ_LOAD(*line) & RZ_LINE_DEPTH;
  size_t planes = last->before[1] || last->after[1] ? 2 : 1;
  if (depth < planes)
    rz_line_deepen(line, planes);
  uintptr_t granule = granules.begin;
  for (; granule < granules.end; granule += RZ_GRANULE, at++) {
    if ((depth > 0 ? rz_cell_load(at) : 0) != last->before[0] ||
        (depth > 1 ? rz_cell_load(at + RZ_PLANE_CELLS) : 0) != last->before[1] ||
        (depth > 2 && planes > 1 && rz_cell_load(at + 2 * RZ_PLANE_CELLS)))
      break;
    if (last->after[0] != last->before[0])
      rz_cell_store(at, last->after[0]);
    if (last->after[1] != last->before[1])
      rz_cell_store(at + RZ_PLANE_CELLS, last->after[1]);
    if (filter)
      rz_filter_set(filter, granule, last->known);
  }
  return granule;
}

// The granule's first two cells. False if it has more.
RZ_INLINE bool take_snapshot(uintptr_t granule, rz_cell cells[2]) {
  struct rz_chunk *chunk = rz_chunk_for(granule);
  size_t depth = RZ_LOAD(*rz_line_in(chunk, granule)) & RZ_LINE_DEPTH;
  _Atomic rz_cell *at = rz_cells_in(chunk, granule);
  cells[0] = depth > 0 ? rz_cell_load(at) : 0;
  cells[1] = depth > 1 ? rz_cell_load(at + RZ_PLANE_CELLS) : 0;
  return depth <= 2 || !cells[1] || !rz_cell_load(at + 2 * RZ_PLANE_CELLS);
}

static RZ_PRESERVE_ALL void record_range(rz_thread_state *self, struct rz_access *access,
                                         uintptr_t granule) {
  struct rz_range range = access->range;
  uintptr_t whole_end = rz_align_down(range.end, RZ_GRANULE);
  bool is_listed = access->kind & RZ_CELL_PLAIN && range.end - granule <= LONGEST_FILTERED;
  struct rz_filter *filter = is_listed && !access->is_last ? self->filter : NULL;
  rz_cell probe = rz_stamp_of(self) | access->kind;
  while (granule < range.end) {
    struct transition last;
    bool may_repeat = granule >= range.begin && granule + 3 * RZ_GRANULE <= whole_end &&
                      take_snapshot(granule, last.before);
    last.known = rz_granule_record(self, access, granule, probe | rz_bytes_in(granule, range));
    if (filter)
      rz_filter_set(filter, granule, last.known);
    may_repeat = may_repeat && take_snapshot(granule, last.after) &&
                 is_own_doing(last.before[0], last.after[0], probe) &&
                 is_own_doing(last.before[1], last.after[1], probe);
    granule += RZ_GRANULE;
    for (uintptr_t end = granule; may_repeat && granule == end && end < whole_end;) {
      end = rz_min(whole_end, rz_align_down(granule, RZ_LINE) + RZ_LINE);
      granule = follow(&last, filter, (struct rz_range){granule, end});
    }
  }
}

// The first granule whose part of the range the filter does not list, or one past them all.
RZ_INLINE uintptr_t skip_listed(struct rz_filter *filter, struct rz_range range, unsigned kind) {
  uintptr_t granule = rz_align_down(range.begin, RZ_GRANULE);
  if (!rz_filter_lists(filter, granule, rz_accesses_of(kind | rz_bytes_in(granule, range))))
    return granule;
  for (granule += RZ_GRANULE; granule + RZ_GRANULE <= range.end; granule += RZ_GRANULE)
    if (!rz_filter_lists(filter, granule, rz_accesses_of(kind | RZ_CELL_BYTES)))
      return granule;
  bool is_listed =
      granule < range.end &&
      rz_filter_lists(filter, granule, rz_accesses_of(kind | rz_bytes_in(granule, range)));
  return is_listed ? range.end : granule;
}

RZ_INLINE bool is_followed(struct rz_range range) {
  return !rz_ignore_depth && range.begin < range.end && range.end <= RZ_ADDRESS_LIMIT;
}

RZ_ALWAYS_INLINE void rz_access_record(rz_thread_state *self, struct rz_access *access) {
  if (!is_followed(access->range))
    return;
  uintptr_t granule = access->is_last ? rz_align_down(access->range.begin, RZ_GRANULE)
                                      : skip_listed(self->filter, access->range, access->kind);
  if (granule < access->range.end)
    record_range(self, access, granule);
}

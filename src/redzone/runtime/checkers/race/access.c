#include "checkers/race/access.h"

#include "checkers/race/granule.h"

RZ_PRESERVE_ALL uint32_t rz_access_site_slowly(struct rz_access *access, uint64_t key) {
  struct rz_site site = access->site;
  const struct rz_frame_link *frame = access->frame;
  if (frame) {
    // A function's other sites have the same callers.
    uint64_t context = rz_context_at(frame->pc);
    site.callers = access->site_key ? rz_context_trace(context) : 0;
    if (!site.callers)
      site.callers =
          rz_trace_capture(frame, rz_thread_stack_limit(rz_race_owner(rz_own_state), frame));
    if (access->site_key)
      rz_context_remember(context, site.callers);
  }
  return rz_site_add(key, &site);
}

RZ_INLINE bool is_followed(const struct rz_access *access) {
  return access->range.begin < access->range.end && access->range.end <= RZ_ADDRESS_LIMIT &&
         !rz_is_ignored(rz_is_write(access->kind));
}

static RZ_PRESERVE_ALL void record_in_granule(rz_thread_state *self, const struct rz_access *access,
                                              uintptr_t granule, uint32_t site) {
  unsigned bytes = rz_bytes_in(granule, access->range);
  bool is_write = rz_is_write(access->kind);
  if (rz_granule_record_quickly(self, granule, bytes, is_write, site, 0, RZ_ANY_BUT_RACES))
    return;
  rz_granule_record(self, access, granule, rz_cell_of(rz_stamp_of(self), site, bytes));
  rz_filter_add(self->filter, granule, bytes, is_write);
}

// Neighbouring granules mostly have the same history, so what held for one need not be asked again.
// `part` is whole granules of one page. Returns the first that needs more care.
RZ_INLINE uintptr_t record_run(rz_thread_state *self, struct rz_range part, rz_cell cell,
                               bool is_write) {
  struct rz_chunk *chunk = rz_chunk_for(part.begin);
  struct rz_page *page = rz_page_in(chunk, part.begin);
  rz_cell whole = rz_cell_load(&page->whole);
  if (rz_same_epoch(whole, cell))
    return part.end;
  if (!rz_happened_before(self, whole, cell))
    return part.begin;
  _Atomic rz_cell *writes = rz_entry_in(chunk, part.begin, RZ_PLAIN_WRITE);
  _Atomic rz_cell *reads = rz_entry_in(chunk, part.begin, RZ_PLAIN_READ);
  const _Atomic uint16_t *marks = rz_marks_in(chunk, part.begin);
  size_t count = (part.end - part.begin) / RZ_GRANULE;
  rz_cell covering = cell | RZ_CELL_SITE;
  size_t i = 0;
  while (i < count && (rz_cell_load(writes + i) | RZ_CELL_SITE) == covering)
    i++;
  if (i < count)
    rz_page_add(page, 1 << is_write);
  for (rz_cell known_write = 0, known_read = 0; i < count && !RZ_LOAD(marks[i]); i++) {
    rz_cell written = rz_cell_load(writes + i);
    rz_cell read = rz_cell_load(reads + i);
    if ((written != known_write && !rz_happened_before(self, written, cell)) ||
        (read != known_read && !rz_happened_before(self, read, cell)))
      break;
    known_write = written;
    known_read = read;
    rz_cell old = is_write ? written : read;
    _Atomic rz_cell *entry = (is_write ? writes : reads) + i;
    if (RZ_UNLIKELY(old & RZ_SPLIT)) {
      if (!rz_entry_add(self, entry, cell, false))
        break;
    } else if ((old | RZ_CELL_SITE) != covering) {
      rz_cell_store(entry, cell);
    }
  }
  return part.begin + i * RZ_GRANULE;
}

// Returns the first granule after the whole ones.
static RZ_PRESERVE_ALL uintptr_t record_whole_granules(rz_thread_state *self,
                                                       const struct rz_access *access,
                                                       uintptr_t begin, uint32_t site) {
  uintptr_t end = rz_align_down(access->range.end, RZ_GRANULE);
  bool is_write = rz_is_write(access->kind);
  rz_cell cell = rz_cell_of(rz_stamp_of(self), site, RZ_CELL_BYTES);
  for (uintptr_t at = begin; at < end;) {
    struct rz_range part = rz_part_in_page(at, end);
    at = is_write ? record_run(self, part, cell, true) : record_run(self, part, cell, false);
    if (at < part.end) {
      record_in_granule(self, access, at, site);
      at += RZ_GRANULE;
    }
  }
  rz_filter_add_range(self->filter, (struct rz_range){begin, end}, is_write);
  return end;
}

// `site` is 0 until it is needed. Returns it.
RZ_INLINE uint32_t record_plain(rz_thread_state *self, struct rz_access *access, uint32_t site) {
  enum { SHORTEST_RUN = 3 * RZ_GRANULE };
  struct rz_range range = access->range;
  bool is_write = rz_is_write(access->kind);
  for (uintptr_t at = rz_align_down(range.begin, RZ_GRANULE); at < range.end;) {
    if (rz_filter_lists(self->filter, at, rz_bytes_in(at, range), is_write)) {
      at += RZ_GRANULE;
      continue;
    }
    site = site ?: rz_access_site(access);
    if (at >= range.begin && at + SHORTEST_RUN <= range.end) {
      at = record_whole_granules(self, access, at, site);
    } else {
      record_in_granule(self, access, at, site);
      at += RZ_GRANULE;
    }
  }
  return site;
}

RZ_NOINLINE void rz_access_record(rz_thread_state *self, struct rz_access *access) {
  if (!is_followed(access))
    return;
  if (!rz_is_atomic(access->kind)) {
    record_plain(self, access, 0);
    return;
  }
  struct rz_range range = access->range;
  rz_cell origin = rz_cell_of(rz_stamp_of(self), rz_access_site(access), 0);
  for (uintptr_t at = rz_align_down(range.begin, RZ_GRANULE); at < range.end; at += RZ_GRANULE)
    rz_granule_record(self, access, at, origin | rz_bytes_in(at, range));
}

// A loop nest goes over the same rows and columns again and again, and they may not fit the filter.
// Says whether the thread has recorded this one since its filter last dropped anything, and notes
// that it now does.
RZ_INLINE bool is_repeated_loop(rz_thread_state *self, const struct rz_access *access, size_t count,
                                ptrdiff_t stride) {
  enum { SHORTEST = 128 };
  size_t size = access->range.end - access->range.begin;
  if (count * size < SHORTEST)
    return false;
  struct rz_recorded_loop loop = {access->range.begin, size * 2 + access->kind, count, stride,
                                  self->filter->generation};
  size_t number = loop.begin / sizeof(float);
  number += (number / RZ_RECORDED_LOOPS + access->kind) * 1237;
  struct rz_recorded_loop *last = &self->loops[number % RZ_RECORDED_LOOPS];
  if (last->generation == loop.generation && last->begin == loop.begin && last->how == loop.how &&
      last->count == count && last->stride == stride)
    return true;
  *last = loop;
  return false;
}

RZ_ALWAYS_INLINE void rz_access_record_each(rz_thread_state *self, struct rz_access *access,
                                            size_t count, ptrdiff_t stride) {
  if (!is_followed(access) || is_repeated_loop(self, access, count, stride))
    return;
  for (uint32_t site = 0; count-- && is_followed(access);
       access->range.begin += stride, access->range.end += stride)
    site = record_plain(self, access, site);
}

// The first of the entries from `index` on that did not happen before `stamp`, or else `count`.
RZ_INLINE size_t skip_ordered(const rz_thread_state *self, const _Atomic rz_cell *entries,
                              size_t index, size_t count, rz_cell stamp) {
  for (rz_cell known = 0; index < count; index++) {
    rz_cell entry = rz_cell_load(entries + index);
    if (entry != known && !rz_happened_before(self, entry, stamp))
      break;
    known = entry;
  }
  return index;
}

// The same for a whole history, from the granule `index` of `part` on.
RZ_INLINE size_t skip_harmless(const rz_thread_state *self, struct rz_chunk *chunk,
                               struct rz_range part, size_t index, bool is_write) {
  struct rz_page *page = rz_page_in(chunk, part.begin);
  rz_cell stamp = rz_cell_load(&self->stamp);
  if (!rz_happened_before(self, rz_cell_load(&page->whole), stamp))
    return index;
  size_t end = (part.end - part.begin) / RZ_GRANULE;
  unsigned has = RZ_LOAD(page->has);
  if (is_write && has & RZ_HAS_MARKS) {
    size_t marked = index;
    while (marked < end && !RZ_LOAD(rz_marks_in(chunk, part.begin)[marked]))
      marked++;
    end = marked;
  }
  if (has & 1 << RZ_PLAIN_WRITE)
    end = skip_ordered(self, rz_entry_in(chunk, part.begin, RZ_PLAIN_WRITE), index, end, stamp);
  if (is_write && has & 1 << RZ_PLAIN_READ)
    end = skip_ordered(self, rz_entry_in(chunk, part.begin, RZ_PLAIN_READ), index, end, stamp);
  return end;
}

RZ_NOINLINE void rz_access_check(rz_thread_state *self, struct rz_access *access) {
  if (!is_followed(access))
    return;
  rz_cell stamp = rz_stamp_of(self);
  struct rz_range all = rz_whole_granules(access->range);
  for (struct rz_range part = {0, all.begin}; part.end < all.end;) {
    part = rz_part_in_page(part.end, all.end);
    struct rz_chunk *chunk = rz_chunk_at(part.begin);
    for (size_t index = 0; chunk; index++) {
      index = skip_harmless(self, chunk, part, index, access->kind != RZ_ATOMIC_READ);
      uintptr_t at = part.begin + index * RZ_GRANULE;
      if (at >= part.end)
        break;
      rz_granule_check(self, access, at,
                       rz_cell_of(stamp, rz_access_site(access), rz_bytes_in(at, access->range)));
    }
  }
}

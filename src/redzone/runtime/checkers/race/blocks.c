// What allocation, mapping and `free` mean for the history. Each counts as a write.
//
// So whatever a thread does to a new block before its next release is already recorded, which makes
// most first accesses cheap. A race with one of them is also a race with the allocation: the block
// reached the other thread with nothing to order the two.
#include "checkers/race/access.h"
#include "checkers/race/history.h"
#include "heap/block.h"

RZ_PRESERVE_ALL bool rz_is_freed(uintptr_t address) {
  struct rz_block block = rz_block_at(address);
  return block.state && *block.state != RZ_SLOT_LIVE &&
         rz_range_has(rz_block_range(block), address);
}

// Even a thread that cannot enter the runtime must reset what it allocates.
RZ_INLINE struct rz_row_cache *own_rows(void) { return rz_own_state ? &rz_own_state->rows : NULL; }

static RZ_NOINLINE uint32_t add_allocation_site(struct rz_access *access, uint64_t key) {
  struct rz_trace stack = rz_trace_get(access->site.callers);
  size_t first = 0;
  while (first < stack.depth && rz_is_runtime_code(stack.pcs[first]))
    first++;
  access->site.is_unchecked =
      first == stack.depth || !rz_unwind_rule_at(stack.pcs[first]).is_checked_code;
  return rz_site_add(key, &access->site);
}

// 0 if it is not to count: a library may hand its blocks on in ways that we cannot see.
RZ_INLINE rz_cell cell_of_allocation(rz_thread_state *self, const char *via, rz_trace_id trace) {
  if (!self || rz_is_ignored(true) ||
      rz_race_owner(self)->library_frame > (const void *)__builtin_frame_address(0))
    return 0;
  struct rz_access access = {.site = {.via = via, .callers = trace}};
  uint64_t key = rz_access_site_key(&access);
  uint32_t site = rz_site_cached(key) ?: add_allocation_site(&access, key);
  return !site || rz_sites[site].is_unchecked ? 0
                                              : rz_cell_of(rz_stamp_of(self), site, RZ_CELL_BYTES);
}

// A large block has its pages to itself.
RZ_INLINE struct rz_range pages_of(struct rz_range block) {
  return (struct rz_range){rz_align_down(block.begin, RZ_PAGE), rz_align_up(block.end, RZ_PAGE)};
}

// `free` has left nothing else in the granules that it marked.
RZ_INLINE bool overwrite_freed(struct rz_range granules, rz_cell cell) {
  struct rz_chunk *chunk = rz_chunk_at(granules.begin);
  if (!chunk || granules.begin / RZ_CHUNK != granules.end / RZ_CHUNK)
    return false;
  rz_cell *entries = (rz_cell *)rz_entry_in(chunk, granules.begin, RZ_PLAIN_WRITE);
  size_t count = (granules.end - granules.begin) / RZ_GRANULE;
  rz_cell differences = 0;
  for (size_t i = 0; i < count; i++)
    differences |= entries[i] ^ RZ_CELL_FREED;
  for (size_t i = 0; !differences && i < count; i++)
    entries[i] = cell;
  return !differences;
}

RZ_NOINLINE void race_on_block_given(const char *via, struct rz_range block, rz_trace_id trace) {
  rz_thread_state *self = rz_enter();
  rz_cell cell = cell_of_allocation(self, via, trace);
  struct rz_range granules = rz_whole_granules(block);
  if (!rz_in_small_span(block.begin))
    rz_history_reset_pages(pages_of(block), cell, own_rows());
  else if (!overwrite_freed(granules, cell))
    rz_history_reset(granules, cell, own_rows());
  if (cell)
    rz_filter_add_range(self->filter, granules, true);
  if (self)
    rz_leave(self);
}

RZ_NOINLINE void race_on_block_freeing(const char *via, struct rz_range block, rz_trace_id trace) {
  rz_thread_state *self = rz_enter();
  if (self && !rz_is_single_threaded())
    rz_access_check(
        self, &(struct rz_access){block, RZ_PLAIN_WRITE, .site = {.via = via, .callers = trace}});
  if (rz_in_small_span(block.begin))
    rz_history_reset(block, RZ_CELL_FREED, own_rows());
  else
    rz_history_reset_pages(pages_of(block), RZ_CELL_FREED, own_rows());
  if (rz_own_state)
    rz_filter_drop(rz_own_state->filter, rz_whole_granules(block));
  if (self)
    rz_leave(self);
}

void race_on_mapped(const char *via, struct rz_range pages, const void *frame) {
  RZ_WITH_STATE (self)
    rz_history_reset_pages(
        pages, cell_of_allocation(self, via, rz_thread_trace(rz_race_owner(self), frame)),
        &self->rows);
}

// Another thread's filter can list the range only if that thread races with this one.
RZ_NOINLINE void rz_start_afresh(struct rz_range range) {
  rz_thread_state *self = rz_enter();
  rz_history_reset_pages(range, 0, own_rows());
  if (rz_own_state && range.begin < range.end)
    rz_filter_drop(rz_own_state->filter, rz_whole_granules(range));
  if (self)
    rz_leave(self);
}

void race_on_memory_reset(struct rz_range range) { rz_start_afresh(range); }

// Checks one granule's part of an access against its cells, and adds it to them.
//
// An access takes the place of an earlier one that happened before it and that it covers: whatever
// would race with that one also races with this one. So a granule keeps few cells, and loses no
// race. No lock is taken.
#pragma once

#include "checkers/race/access.h"
#include "checkers/race/epochs.h"
#include "checkers/race/history.h"

RZ_INLINE uint32_t site_of(rz_thread_state *self, struct rz_access *access) {
  if (access->site_number)
    return access->site_number;
  if (access->frame) {
    access->site.callers = access->callers ? *access->callers : 0;
    if (!access->site.callers)
      access->site.callers = rz_trace_capture(
          access->frame, rz_thread_stack_limit(rz_race_owner(self), access->frame));
    if (access->callers)
      *access->callers = access->site.callers;
  }
  return access->site_number = rz_site_number(access->site);
}

// What a walk over a granule's cells has found, for an access like `probe`: a cell without a site.
struct walk {
  unsigned known;              // the accesses of this epoch, as filter.h has them
  _Atomic rz_cell *same_epoch; // a cell of this epoch and kind
  _Atomic rz_cell *victim;     // a cell that holds nothing which the access does not cover
  rz_cell old_victim;
  rz_cell conflict; // a cell that it races with
};

// Check the access against one cell, and take from that the bytes which it makes redundant.
// Returns whether the cell may still be needed.
RZ_INLINE bool visit_cell(const rz_thread_state *self, rz_cell probe, _Atomic rz_cell *at,
                          rz_cell old, struct walk *walk) {
  rz_cell overlap = old & probe & RZ_CELL_BYTES;
  if ((old ^ probe) >> RZ_EPOCH_SHIFT == 0) {
    walk->known |= probe & ~old & RZ_CELL_PLAIN ? 0 : rz_accesses_of(old);
    if (!((old ^ probe) & RZ_CELL_KIND)) {
      walk->same_epoch = at;
      return true;
    }
  } else if (overlap && RZ_UNLIKELY(!rz_happened_before(self, old, probe))) {
    walk->conflict = rz_cells_conflict(old, probe) ? old : walk->conflict;
    return true;
  }
  rz_cell rest = rz_cell_covers(probe, old) ? old ^ overlap : old;
  if (!(rest & RZ_CELL_BYTES) && !walk->victim) {
    walk->victim = at;
    walk->old_victim = old;
    return true;
  }
  if (rest != old)
    rz_cell_store(at, rest);
  return rest & RZ_CELL_BYTES;
}

static RZ_PRESERVE_ALL bool visit_read_set(const rz_thread_state *self, rz_cell probe,
                                           uintptr_t granule, struct walk *walk) {
  bool is_needed = false;
  for (struct rz_read_set *set = rz_read_set_at(granule); set; set = set->next)
    for (_Atomic rz_cell *at = set->cells; at < set->cells + RZ_COUNT(set->cells); at++)
      is_needed |= visit_cell(self, probe, at, rz_cell_load(at), walk);
  return is_needed;
}

RZ_INLINE void check_cell(rz_thread_state *self, struct rz_race race, const _Atomic rz_cell *at) {
  race.other = rz_cell_load(at);
  if (race.other & race.own & RZ_CELL_BYTES && rz_cells_conflict(race.own, race.other) &&
      !rz_happened_before(self, race.other, race.own))
    rz_race_found(self, race);
}

// A walk keeps only one conflict, and there may be more.
static RZ_PRESERVE_ALL void find_races(rz_thread_state *self, struct rz_range access,
                                       uintptr_t granule, rz_cell own, rz_cell conflict) {
  struct rz_race race = {own, conflict, granule, access};
  rz_race_found(self, race);
  _Atomic rz_cell *cells = rz_cells_in(rz_chunk_at(granule), granule);
  for (size_t plane = 0; plane < RZ_PLANES; plane++)
    check_cell(self, race, cells + plane * RZ_PLANE_CELLS);
  for (struct rz_read_set *set = rz_read_set_at(granule); set; set = set->next)
    for (size_t i = 0; i < RZ_COUNT(set->cells); i++)
      check_cell(self, race, &set->cells[i]);
}

// Two threads that reach a granule at the same instant want the same cell. The loser looks again.
RZ_INLINE bool claim(_Atomic rz_cell *at, rz_cell old, rz_cell cell) {
  if ((old ^ cell) >> RZ_BATCH_SHIFT)
    return atomic_compare_exchange_strong(at, &old, cell);
  rz_cell_store(at, cell);
  return true;
}

// Add the bytes of `cell` to those of the cell at `at`. False if there is no site left that stands
// for both.
RZ_INLINE bool merge(_Atomic rz_cell *at, rz_cell cell) {
  rz_cell old = rz_cell_load(at);
  uint32_t site = rz_cell_site(cell);
  if ((old ^ cell) & ~RZ_CELL_SITE & ~(rz_cell)RZ_CELL_BYTES) // another thread has taken it
    return false;
  if (site != rz_cell_site(old))
    site = rz_site_merge(rz_cell_site(old), site, cell & ~old & RZ_CELL_BYTES);
  if (site)
    rz_cell_store(at, ((old | cell) & ~RZ_CELL_SITE) | (rz_cell)site << RZ_SITE_SHIFT);
  return site;
}

// Returns what the granule's history now has of this epoch, or some of that.
RZ_INLINE unsigned rz_granule_record(rz_thread_state *self, struct rz_access *access,
                                     uintptr_t granule, rz_cell probe) {
  struct rz_chunk *chunk = rz_chunk_for(granule);
  _Atomic uint8_t *line = rz_line_in(chunk, granule);
  unsigned wanted = rz_accesses_of(probe);
  for (;;) {
    struct walk walk = {0};
    size_t depth = atomic_load_explicit(line, memory_order_relaxed) & RZ_LINE_DEPTH;
    _Atomic rz_cell *at = rz_cells_in(chunk, granule);
    _Atomic rz_cell *needed_end = at;
    size_t plane = 0;
#pragma nounroll
    for (rz_cell old; plane < depth && (old = rz_cell_load(at)); plane++) {
      bool is_needed = visit_cell(self, probe, at, old, &walk);
      if (!(wanted & ~walk.known))
        return walk.known;
      at += RZ_PLANE_CELLS;
      needed_end = is_needed ? at : needed_end;
    }
    if (RZ_UNLIKELY(plane == RZ_PLANES)) {
      struct walk copy = walk; // so that the usual one can stay in registers
      needed_end = visit_read_set(self, probe, granule, &copy) ? at : needed_end;
      walk = copy;
      if (!(wanted & ~walk.known))
        return walk.known;
    }

    rz_cell cell = probe | (rz_cell)site_of(self, access) << RZ_SITE_SHIFT;
    if (RZ_UNLIKELY(walk.conflict))
      find_races(self, access->range, granule, cell, walk.conflict);
    if (walk.same_epoch && merge(walk.same_epoch, cell)) {
      if (walk.victim && walk.old_victim & RZ_CELL_BYTES)
        rz_cell_store(walk.victim, walk.old_victim & ~(rz_cell)RZ_CELL_BYTES);
    } else {
      if (!walk.victim && RZ_UNLIKELY(plane == RZ_PLANES)) {
        walk.victim = rz_read_set_grow(granule);
      } else if (!walk.victim) {
        walk.victim = at;
        rz_line_deepen(line, plane + 1);
      }
      if (RZ_UNLIKELY(!claim(walk.victim, walk.old_victim, cell)))
        continue;
    }
#pragma nounroll
    for (; needed_end != at; needed_end += RZ_PLANE_CELLS)
      rz_cell_store(needed_end, 0);
    return walk.known | wanted;
  }
}

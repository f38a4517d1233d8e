#include "heap/sweep.h"

#include "base/options.h"
#include "heap/allocate.h"
#include "heap/filter.h"
#include "heap/pinned.h"
#include "heap/sweep_roots.h"
#include "process/thread.h"

#define LEAST_BETWEEN_SWEEPS (RZ_HEAP_COMPACT ? 256 * RZ_KIB : 2 * RZ_MIB)
#define PINNING_BETWEEN_SWEEPS (24 * RZ_MIB)

// Blank pages are read up to this much, and as much again as the last sweep found in use.
#define LEAST_BLANK_BUDGET (64 * RZ_MIB)

// As the bytes that take as long to scan.
enum { SPAN_COST = 256, SPARING_COST = 128 };

_Atomic uint8_t rz_freed_state = RZ_SLOT_FREED_EVEN;
atomic_uintptr_t rz_latest_large_free;
static atomic_size_t allocated_since_sweep, freed_since_sweep, decommitted_since_sweep;
static atomic_size_t last_sweep_cost;
static atomic_size_t least_between_sweeps = LEAST_BETWEEN_SWEEPS;
static bool last_sweep_was_partial;

// Pointers into the heap, gathered so that the look-ups of their targets can overlap.
enum { POINTER_BATCH = 1024 };
static struct gathered_pointers {
  rz_filter *filter;
  size_t count;
  uintptr_t pointers[2 * POINTER_BATCH + RZ_FILTER_SLACK];
} *gathered;

static uint8_t other_generation(uint8_t state) {
  return state == RZ_SLOT_FREED_EVEN ? RZ_SLOT_FREED_ODD : RZ_SLOT_FREED_EVEN;
}

// Move the block that `address` points into to the generation that this sweep keeps.
static RZ_NOINLINE void retain_block(uintptr_t address) {
  struct rz_span *span = rz_span_at(address);
  if (!span)
    return;
  _Atomic uint8_t *state = &rz_span_states(span)[rz_span_slot_at(span, address)];
  if (RZ_LOAD(*state) >= RZ_SLOT_FREED_EVEN)
    RZ_STORE(*state, RZ_LOAD(rz_freed_state));
}

static void retain_gathered(struct rz_scanner *scanner) {
  for (size_t i = 0, count = gathered->count; i < count; i++) {
    uintptr_t pointer = gathered->pointers[i];
    if (rz_is_sealed(pointer)) {
      rz_units[rz_units[rz_unit_of(pointer)].first].is_pointed_to = true;
    } else if (RZ_UNLIKELY(rz_ask_may_be_freed(pointer))) {
      retain_block(pointer);
      scanner->cost += SPARING_COST;
    }
  }
  gathered->count = 0;
}

static void retain_blocks(struct rz_scanner *scanner, const uintptr_t *words, size_t count) {
  for (size_t done = 0; done < count; done += POINTER_BATCH) {
    gathered->count += gathered->filter(words + done, rz_min(count - done, POINTER_BATCH),
                                        gathered->pointers + gathered->count);
    if (gathered->count >= POINTER_BATCH)
      retain_gathered(scanner);
  }
}

static void scan_in_span(struct rz_sparse_reader *reader, const struct rz_span *span,
                         struct rz_range range) {
  if (span->is_guarded)
    rz_sparse_scan(reader, range, RZ_MAY_BE_GUARDED);
  else if (span->class == RZ_CLASS_LARGE)
    rz_sparse_scan(reader, range, RZ_STAYS_READABLE);
  else
    rz_scan(&reader->scanner, range);
}

static void scan_live_blocks(struct rz_sparse_reader *reader, struct rz_span *span) {
  reader->scanner.cost += SPAN_COST;
  if (span->decommitted_at)
    return;
  if (span->class == RZ_CLASS_LARGE) {
    if (RZ_LOAD(*rz_span_states(span)) == RZ_SLOT_LIVE)
      scan_in_span(reader, span, span->block);
    return;
  }
  const struct rz_class *class = &rz_classes[span->class];
  uintptr_t slots = rz_span_range(span).begin + class->margin;
  for (size_t first = 0; first < class->slots; first += 64)
    for (uint64_t live = rz_span_match(span, first, RZ_SLOT_LIVE); live;) {
      uint64_t past_run = live + (live & -live); // the lowest run of ones, carried out
      size_t begin = first + __builtin_ctzl(live);
      size_t end = first + (past_run ? __builtin_ctzl(past_run) : 64);
      live &= past_run;
      scan_in_span(
          reader, span,
          (struct rz_range){slots + begin * class->slot_size, slots + end * class->slot_size});
    }
}

static void change_states(struct rz_span *span, uint8_t from, uint8_t to) {
  _Atomic uint8_t *states = rz_span_states(span);
  for (size_t first = 0; first < rz_span_slots(span); first += 64) {
    uint64_t matches = rz_span_match(span, first, from);
    if (matches == UINT64_MAX) {
      __builtin_memset_inline((void *)(states + first), to, 64);
      matches = 0;
    }
    for (; matches; matches &= matches - 1)
      RZ_STORE(states[first + __builtin_ctzl(matches)], to);
  }
}

static size_t count_slots(const struct rz_span *span, uint8_t state) {
  size_t count = 0;
  for (size_t first = 0; first < rz_span_slots(span); first += 64)
    count += __builtin_popcountl(rz_span_match(span, first, state));
  return count;
}

// A partial sweep may have missed a pointer, so a block must go unseen in three of them.
static void release_slots(struct rz_span *span, uint8_t generation, bool is_partial) {
  if (last_sweep_was_partial) {
    change_states(span, RZ_SLOT_UNSEEN_TWICE, RZ_SLOT_AVAILABLE);
    change_states(span, RZ_SLOT_UNSEEN_ONCE, is_partial ? RZ_SLOT_UNSEEN_TWICE : RZ_SLOT_AVAILABLE);
  }
  change_states(span, generation, is_partial ? RZ_SLOT_UNSEEN_ONCE : RZ_SLOT_AVAILABLE);
}

// The lists of spans with room are rebuilt in address order, which keeps the heap compact.
static void release_generation(uint8_t generation, size_t held_back) {
  static struct rz_span **ends[RZ_CLASS_LIMIT];
  rz_lock(&rz_spans_lock);
  rz_pinned_begin_sweep();
  for (size_t class = 0; class < RZ_CLASS_LIMIT; class++)
    ends[class] = &rz_spans_with_room[class];
  for (struct rz_span *span = rz_span_next(NULL), *next; span; span = next) {
    next = rz_span_next(span);
    if (rz_first_unit(span)->is_pointed_to) {
      rz_first_unit(span)->is_pointed_to = false;
      rz_pinned_outlast_sweep(span);
      continue;
    }
    release_slots(span, generation, held_back != 0);
    if (span->is_owned)
      continue;
    size_t slots = rz_span_slots(span);
    size_t available = count_slots(span, RZ_SLOT_AVAILABLE);
    if (available == slots && rz_pinned_release(span)) {
      rz_span_put(span);
    } else if (available > slots / 16 && !span->decommitted_at) {
      *ends[span->class] = span;
      ends[span->class] = &span->next;
      span->sweeps_outlasted = 0;
    } else if (span->decommitted_at ||
               available + count_slots(span, other_generation(generation)) == slots) {
      rz_pinned_outlast_sweep(span);
    }
  }
  for (size_t class = 0; class < RZ_CLASS_LIMIT; class++)
    *ends[class] = NULL;
  // A sweep that finds little but pinned spans was hardly worth making.
  least_between_sweeps =
      rz_max(LEAST_BETWEEN_SWEEPS, rz_min(2 * rz_pinned_end_sweep(), PINNING_BETWEEN_SWEEPS));
  least_between_sweeps = rz_max(least_between_sweeps, held_back / 2);
  rz_unlock(&rz_spans_lock);
}

// Returns false if it has left something unread.
static bool retain_what_is_pointed_to(void) {
  static size_t blank_budget = LEAST_BLANK_BUDGET;
  if (!gathered) {
    gathered = rz_private_memory(sizeof *gathered);
    gathered->filter = rz_filter_choose();
  }

  struct rz_sparse_reader reader = {.scanner.visit = retain_blocks, .budget = blank_budget};
  struct rz_stack_top top;
  rz_stack_top_save(&top);
  rz_sweep_roots_scan(&reader, &top);
  RZ_FOR_EACH_THREAD (thread) {
    retain_blocks(&reader.scanner, rz_heap_thread(thread)->recent, RZ_RECENT_FREES);
  }
  for (struct rz_span *span = rz_span_next(NULL); span; span = rz_span_next(span))
    scan_live_blocks(&reader, span);
  retain_gathered(&reader.scanner);

  last_sweep_cost = reader.scanner.cost;
  blank_budget = LEAST_BLANK_BUDGET + reader.in_use;
  if (reader.blank + reader.unread > blank_budget) // spending it would not get everything read
    blank_budget = 0;
  return !reader.unread;
}

// How much more must be freed before a block that no pointer was found to is reused.
static size_t bytes_held_back(bool is_all_read) {
  if (rz_options.quarantine_size_mb != RZ_UNSET)
    return rz_options.quarantine_size_mb * RZ_MIB;
  if (rz_options.quarantine_size != RZ_UNSET)
    return rz_options.quarantine_size;
  return is_all_read ? 0 : RZ_ASANS_QUARANTINE;
}

static void sweep(void) {
  uint8_t generation = RZ_LOAD(rz_freed_state);
  atomic_store(&rz_freed_state, other_generation(generation));
  allocated_since_sweep = freed_since_sweep = decommitted_since_sweep = 0;
  // Without a quarantine, all that a sweep reads is the states of the slots.
  if (!RZ_HEAP_QUARANTINE) {
    last_sweep_cost = rz_units_used * RZ_UNIT / 8;
    retain_block(atomic_exchange(&rz_latest_large_free, 0));
  }
  size_t held_back = RZ_HEAP_QUARANTINE ? bytes_held_back(retain_what_is_pointed_to()) : 0;
  release_generation(generation, held_back);
  last_sweep_was_partial = held_back;
}

void rz_sweep_and_release(void) {
  rz_lock(&rz_scan_lock);
  sweep();
  rz_lock(&rz_spans_lock);
  for (struct rz_span *span = rz_spans; span < rz_spans + rz_units_used; span++) {
    bool is_freed_block = span->use == RZ_SPAN_IN_USE && span->class == RZ_CLASS_LARGE &&
                          *rz_span_states(span) >= RZ_SLOT_FREED_EVEN;
    if (span->use == RZ_SPAN_FREE || is_freed_block)
      rz_release_pages(rz_span_range(span));
  }
  rz_unlock(&rz_spans_lock);
  rz_unlock(&rz_scan_lock);
}

RZ_NOINLINE void rz_sweep_account(struct rz_heap_thread *cache) {
  allocated_since_sweep += cache->allocated_bytes;
  freed_since_sweep += cache->freed_bytes;
  cache->allocated_bytes = cache->freed_bytes = 0;
}

// Tying the wait to what a sweep would read makes sweeping a constant cost for each freed byte.
// With room to spare, a sweep must be cheaper still. It is then made to keep the heap compact.
static size_t freed_bytes_due(bool heap_must_grow) {
  size_t freed = freed_since_sweep;
  size_t cost = RZ_HEAP_QUARANTINE ? rz_max(last_sweep_cost + allocated_since_sweep, freed) - freed
                                   : last_sweep_cost;
  size_t least = least_between_sweeps + decommitted_since_sweep;
  return heap_must_grow ? rz_max(least, cost / 2) : 2 * rz_max(least, cost);
}

bool rz_sweep_if_due(bool heap_must_grow) {
  if (RZ_HEAP_QUARANTINE && heap_must_grow) // such memory keeps only its shadow
    decommitted_since_sweep += rz_pinned_decommit_early() / 8 * 7;
  if (freed_since_sweep < freed_bytes_due(heap_must_grow))
    return false;
  // Threads that free faster than another can sweep must wait, or the heap would grow unchecked.
  if (freed_since_sweep >= 2 * freed_bytes_due(heap_must_grow))
    rz_lock(&rz_scan_lock);
  else if (!rz_lock_try(&rz_scan_lock))
    return false;
  if (freed_since_sweep >= freed_bytes_due(heap_must_grow))
    sweep();
  rz_unlock(&rz_scan_lock);
  return true;
}

#include "heap/spans.h"

#include "events.h"

#include <sys/mman.h>

struct rz_span *rz_spans;
struct rz_unit *rz_units;
_Atomic uint8_t *rz_slot_states;
atomic_size_t rz_units_used = 1; // the first stays empty, so a zeroed rz_unit names no span
struct rz_lock rz_spans_lock;

// Free spans, by size: one list for each small size, then one for each power of two.
enum { EXACT_BINS = 32, BINS = 64 };
static struct rz_span *free_spans[BINS];

void rz_spans_init(void) {
  rz_spans = rz_private_memory(RZ_UNIT_LIMIT * sizeof *rz_spans);
  rz_units = rz_private_memory(RZ_UNIT_LIMIT * sizeof *rz_units);
  rz_slot_states = rz_private_memory(RZ_STATES_SIZE);
}

static size_t bin_for(size_t units) {
  return units < EXACT_BINS ? units : EXACT_BINS + rz_log2(units / EXACT_BINS);
}

static void list_free_span(struct rz_span *span, size_t units) {
  struct rz_span **bin = &free_spans[bin_for(units)];
  size_t first = span - rz_spans;
  RZ_STORE(span->use, RZ_SPAN_FREE);
  span->units = units;
  rz_units[first + units - 1].first = first; // for the next span to find this one
  span->previous = NULL;
  span->next = *bin;
  if (*bin)
    (*bin)->previous = span;
  *bin = span;
}

static void unlist_free_span(struct rz_span *span) {
  *(span->previous ? &span->previous->next : &free_spans[bin_for(span->units)]) = span->next;
  if (span->next)
    span->next->previous = span->previous;
  RZ_STORE(span->use, RZ_SPAN_NONE);
}

static struct rz_span *reuse_span(size_t units) {
  enum { TRIES = 8 }; // in a bin of mixed sizes, before moving on to one where all fit
  for (size_t bin = bin_for(units); bin < BINS; bin++) {
    struct rz_span *span = free_spans[bin];
    for (int tries = 0; span && tries < TRIES; span = span->next, tries++) {
      if (span->units < units)
        continue;
      unlist_free_span(span);
      if (span->units > units)
        list_free_span(span + units, span->units - units);
      return span;
    }
  }
  return NULL;
}

// With all that a debugger needs in order to read it.
static void keep_heap_in_core(size_t units) {
  enum { KEPT_AT_ONCE = 32 * RZ_MIB / RZ_UNIT };
  static size_t kept;
  if (units <= kept)
    return;
  kept = rz_min(rz_align_up(units, KEPT_AT_ONCE), RZ_UNIT_LIMIT);
  rz_keep_in_core(RZ_HEAP_BASE, kept * RZ_UNIT);
  rz_keep_in_core((uintptr_t)rz_spans, kept * sizeof *rz_spans);
  rz_keep_in_core((uintptr_t)rz_units, kept * sizeof *rz_units);
  rz_keep_in_core((uintptr_t)rz_slot_states, kept * RZ_FEW_STATES);
  rz_keep_in_core((uintptr_t)rz_slot_states + RZ_UNIT_LIMIT * RZ_FEW_STATES, kept * RZ_MANY_STATES);
}

static struct rz_span *grow_heap(size_t units) {
  size_t first = rz_units_used;
  if (units >= RZ_UNIT_LIMIT - first)
    return NULL;
  RZ_STORE(rz_units_used, first + units);
  keep_heap_in_core(first + units);
  // An overflow off either end of the heap lands in a red zone too.
  if (first == 1)
    rz_on_heap_unused((struct rz_range){rz_unit_begin(0), rz_unit_begin(1)});
  rz_on_heap_unused(
      (struct rz_range){rz_unit_begin(first + units), rz_unit_begin(first + units + 1)});
  return &rz_spans[first];
}

struct rz_span *rz_span_take(size_t units, unsigned class, bool may_grow) {
  struct rz_span *span = reuse_span(units);
  if (!span && may_grow)
    span = grow_heap(units);
  if (!span)
    return NULL;
  span->units = units;
  span->class = class;
  span->is_owned = span->is_guarded = false;
  span->sweeps_outlasted = 0;
  size_t first = span - rz_spans;
  for (size_t unit = first; unit < first + units; unit++)
    rz_units[unit] = (struct rz_unit){first, class, .is_sealed = false};
  return span;
}

void rz_span_put(struct rz_span *span) {
  size_t units = span->units;
  for (size_t alias = 0; span->is_guarded && alias < RZ_HEAP_SPACE; alias += RZ_HEAP_SIZE)
    if (RZ_SYSCALL(mprotect, rz_span_range(span).begin + alias, units * RZ_UNIT,
                   PROT_READ | PROT_WRITE) != 0)
      return; // it cannot be used again
  RZ_STORE(span->use, RZ_SPAN_NONE);
  if (span->class != RZ_CLASS_LARGE) // free trusts a unit's class without looking at its span
    for (size_t i = 0; i < units; i++)
      rz_units[span - rz_spans + i].class = RZ_CLASS_LARGE;
  struct rz_span *after = span + units;
  if (after->use == RZ_SPAN_FREE) {
    unlist_free_span(after);
    units += after->units;
  }
  struct rz_span *before = &rz_spans[rz_units[span - rz_spans - 1].first];
  if (before->use == RZ_SPAN_FREE && before + before->units == span) {
    unlist_free_span(before);
    units += before->units;
    span = before;
  }
  list_free_span(span, units);
}

struct rz_span *rz_span_at(uintptr_t address) {
  if (!rz_in_heap(address))
    return NULL;
  struct rz_span *span = &rz_spans[rz_units[rz_unit_of(address)].first];
  bool holds = RZ_LOAD(span->use) == RZ_SPAN_IN_USE && rz_range_has(rz_span_range(span), address);
  return holds ? span : NULL;
}

struct rz_span *rz_span_next(struct rz_span *span) {
  const struct rz_span *end = rz_spans + RZ_LOAD(rz_units_used);
  for (span = span ? span + span->units : rz_spans; span < end; span++)
    if (RZ_LOAD(span->use) == RZ_SPAN_IN_USE)
      return span;
  return NULL;
}

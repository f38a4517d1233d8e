#include "heap/pinned.h"

#include "heap/block.h"
#include "heap/recycle.h"
#include "heap/scan.h"

#include <sys/mman.h>

enum {
  SWEEPS_BEFORE_DECOMMIT = 4, // a stale word pins a span for less
  MOST_SEALED_RUNS = 4096,    // each takes two of the few mappings that a process may have
};

// Stale words alone seldom pin so much. After a sweep that finds more, no span waits.
// One word can pin a large block, so no span counts for more than a part.
#define MANY_PINNED (6 * RZ_MIB)
#define MOST_COUNTED_OF_SPAN (MANY_PINNED / 16)
#define HASTY_STEP (4 * RZ_MIB / RZ_UNIT)
#define HASTY_LAG (RZ_MIB / RZ_UNIT) // the latest spans are still being filled

bool rz_any_span_sealed;

static size_t units_decommitted; // ever

// Neighbouring spans share a system call.
static struct pinning_sweep {
  size_t pinned_bytes, sealed_runs;
  const struct rz_span *past_last_sealed;
  struct rz_range to_release, to_seal;
} pinning;

// While the program pins much, the unit from which spans are decommitted without a sweep. Else 0.
static atomic_size_t hasty_from;

// Arrays of headers that no span uses at present, by class.
static union free_headers {
  union free_headers *next;
  struct rz_header first;
} *free_headers[RZ_CLASS_LIMIT];

static struct rz_header *take_headers(unsigned class) {
  enum { ARRAYS_AT_ONCE = 256 };
  if (!free_headers[class]) {
    size_t slots = rz_classes[class].slots;
    union free_headers *fresh = rz_private_memory(ARRAYS_AT_ONCE * slots * sizeof *fresh);
    rz_keep_in_core((uintptr_t)fresh, ARRAYS_AT_ONCE * slots * sizeof *fresh);
    for (size_t i = 0; i + 1 < ARRAYS_AT_ONCE; i++)
      fresh[i * slots].next = &fresh[(i + 1) * slots];
    free_headers[class] = fresh;
  }
  union free_headers *taken = free_headers[class];
  free_headers[class] = taken->next;
  return (struct rz_header *)taken;
}

static void set_units(const struct rz_span *span, bool is_sealed) {
  // Without their class, `free` cannot take the quick way, which reads the header in the slot.
  for (size_t first = span - rz_spans, i = 0; i < span->units; i++)
    rz_units[first + i] = (struct rz_unit){first, RZ_CLASS_LARGE, .is_sealed = is_sealed};
}

static void release_gathered_pages(void) {
  if (pinning.to_release.end)
    rz_recycle_heap(pinning.to_release);
}

static void seal_gathered_pages(void) {
  struct rz_range range = pinning.to_seal;
  if (!range.end || RZ_SYSCALL(mprotect, range.begin, range.end - range.begin, PROT_NONE) != 0)
    return;
  rz_any_span_sealed = true;
  for (uintptr_t at = range.begin; at < range.end; at = rz_span_range(rz_span_at(at)).end)
    set_units(rz_span_at(at), true);
  // A page of shadow may also serve the neighbours.
  range.begin -= rz_is_sealed(range.begin - 1) ? RZ_UNIT : 0;
  range.end += rz_is_sealed(range.end) ? RZ_UNIT : 0;
  rz_recycle_shadow_of(range);
}

static void gather_pages(struct rz_range *gathered, struct rz_range more, void (*flush)(void)) {
  if (gathered->end != more.begin) {
    flush();
    gathered->begin = more.begin;
  }
  gathered->end = more.end;
}

static void decommit(struct rz_span *span) {
  if (span->class != RZ_CLASS_LARGE) {
    struct rz_header *headers = take_headers(span->class);
    for (size_t i = 0; i < rz_span_slots(span); i++)
      headers[i] = *rz_span_block(span, i).header;
    RZ_STORE(span->moved_headers, headers);
    set_units(span, false);
  }
  gather_pages(&pinning.to_release, rz_span_range(span), release_gathered_pages);
  units_decommitted += span->units;
  span->decommitted_at = units_decommitted;
}

static bool is_span_sealed(const struct rz_span *span) { return rz_first_unit(span)->is_sealed; }

static void unseal(struct rz_span *span) {
  struct rz_range range = rz_span_range(span);
  if (RZ_SYSCALL(mprotect, range.begin, range.end - range.begin, PROT_READ | PROT_WRITE) != 0)
    return; // the process has run out of mappings
  set_units(span, false);
  span->decommitted_at = units_decommitted;
}

void rz_pinned_begin_sweep(void) {
  release_gathered_pages();
  pinning = (struct pinning_sweep){0};
}

void rz_pinned_outlast_sweep(struct rz_span *span) {
  if (!span->decommitted_at || !span->sweeps_outlasted)
    pinning.pinned_bytes += rz_min(span->units * RZ_UNIT, MOST_COUNTED_OF_SPAN);
  span->sweeps_outlasted += span->sweeps_outlasted < SWEEPS_BEFORE_DECOMMIT;
  if (!span->decommitted_at) {
    // The headers of a guarded span may be unreadable.
    if (!span->is_guarded && (hasty_from || span->sweeps_outlasted == SWEEPS_BEFORE_DECOMMIT))
      decommit(span);
    return;
  }
  bool extends_run = span == pinning.past_last_sealed;
  if (!is_span_sealed(span)) {
    if ((!extends_run && pinning.sealed_runs >= MOST_SEALED_RUNS) ||
        (units_decommitted - span->decommitted_at) * RZ_UNIT < RZ_ASANS_QUARANTINE)
      return;
    gather_pages(&pinning.to_seal, rz_span_range(span), seal_gathered_pages);
  }
  pinning.sealed_runs += !extends_run;
  pinning.past_last_sealed = span + span->units;
}

size_t rz_pinned_end_sweep(void) {
  release_gathered_pages();
  seal_gathered_pages();
  pinning.to_release = (struct rz_range){0, 0};
  hasty_from = pinning.pinned_bytes > MANY_PINNED ? rz_units_used : 0;
  return hasty_from ? pinning.pinned_bytes : 0;
}

static bool is_all_freed(const struct rz_span *span) {
  for (size_t i = 0; i < rz_span_slots(span); i++)
    if (RZ_LOAD(rz_span_states(span)[i]) < RZ_SLOT_FREED_EVEN)
      return false;
  return true;
}

static size_t decommit_freed_spans(size_t end) {
  size_t before = units_decommitted;
  for (struct rz_span *span; hasty_from < end; hasty_from += span ? span->units : 1) {
    span = rz_span_at(rz_unit_begin(hasty_from));
    if (span && !span->is_owned && !span->is_guarded && !span->decommitted_at && is_all_freed(span))
      decommit(span);
  }
  // The rest waits for its neighbours, since only whole chunks can be moved.
  struct rz_range *gathered = &pinning.to_release;
  uintptr_t chunks_end = rz_align_down(gathered->end, RZ_RECYCLED_CHUNK);
  if (chunks_end > gathered->begin) {
    rz_recycle_heap((struct rz_range){gathered->begin, chunks_end});
    gathered->begin = chunks_end;
  }
  return (units_decommitted - before) * RZ_UNIT;
}

size_t rz_pinned_decommit_early(void) {
  size_t from = hasty_from;
  if (!from || rz_units_used < from + HASTY_STEP || !rz_lock_try(&rz_scan_lock))
    return 0;
  rz_lock(&rz_spans_lock);
  size_t size = hasty_from ? decommit_freed_spans(rz_units_used - HASTY_LAG) : 0;
  rz_unlock(&rz_spans_lock);
  rz_unlock(&rz_scan_lock);
  return size;
}

bool rz_pinned_release(struct rz_span *span) {
  if (is_span_sealed(span))
    unseal(span);
  if (is_span_sealed(span))
    return false;
  union free_headers *headers = (union free_headers *)RZ_LOAD(span->moved_headers);
  if (headers) {
    RZ_STORE(span->moved_headers, NULL);
    headers->next = free_headers[span->class];
    free_headers[span->class] = headers;
  }
  span->decommitted_at = 0;
  return true;
}

bool rz_pinned_unseal(uintptr_t address) {
  if (!rz_in_heap(address) || !rz_is_sealed(address))
    return false;
  rz_lock(&rz_scan_lock);
  struct rz_span *span = rz_span_at(address);
  if (span && is_span_sealed(span)) {
    unseal(span);
    rz_on_heap_unused(rz_span_range(span));
    for (size_t i = 0; i < rz_span_slots(span); i++) {
      struct rz_block block = rz_span_block(span, i);
      rz_on_block_freed(block.header, block.slot, rz_block_range(block));
    }
  }
  rz_unlock(&rz_scan_lock);
  return !rz_is_sealed(address);
}

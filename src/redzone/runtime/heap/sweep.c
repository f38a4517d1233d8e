#include "heap/sweep.h"

#include "core/thread.h"
#include "heap/allocate.h"

#define LEAST_BETWEEN_SWEEPS (4 * RZ_MIB)

_Atomic uint8_t rz_freed_state = RZ_SLOT_FREED_EVEN;
static atomic_size_t freed_since_sweep;
static atomic_size_t sweep_due_at = LEAST_BETWEEN_SWEEPS;

static uint8_t other_generation(uint8_t state) {
  return state == RZ_SLOT_FREED_EVEN ? RZ_SLOT_FREED_ODD : RZ_SLOT_FREED_EVEN;
}

// Move the block that `address` points into to the generation that this sweep keeps.
static RZ_NOINLINE void spare_block(uintptr_t address) {
  struct rz_span *span = rz_span_at(address);
  if (!span)
    return;
  _Atomic uint8_t *state = &rz_span_states(span)[rz_span_slot_at(span, address)];
  uint8_t kept = RZ_LOAD(rz_freed_state);
  if (RZ_LOAD(*state) == other_generation(kept))
    RZ_STORE(*state, kept);
}

// Whether a word is a pointer is a coin toss, so it is settled without a branch. Pointers to
// freed blocks are rare.
static void spare_blocks(struct rz_scanner *scanner, const uintptr_t *words, size_t count) {
  (void)scanner;
  for (size_t i = 0; i < count; i++) {
    uintptr_t address = __builtin_unpredictable(rz_in_heap(words[i])) ? words[i] : RZ_HEAP_BASE;
    if (RZ_UNLIKELY(rz_mode_maybe_freed(address)))
      spare_block(address);
  }
}

static void scan_live_blocks(struct rz_scanner *scanner, struct rz_span *span) {
  if (span->class == RZ_CLASS_LARGE) {
    if (RZ_LOAD(*rz_span_states(span)) == RZ_SLOT_LIVE)
      rz_scan_heap(scanner, span, span->block);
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
      rz_scan_heap(
          scanner, span,
          (struct rz_range){slots + begin * class->slot_size, slots + end * class->slot_size});
    }
}

// Returns how many of the span's slots are available afterwards.
static size_t release_slots(struct rz_span *span, uint8_t generation) {
  _Atomic uint8_t *states = rz_span_states(span);
  size_t available = 0;
  for (size_t first = 0; first < rz_span_slots(span); first += 64) {
    for (uint64_t unseen = rz_span_match(span, first, generation); unseen; unseen &= unseen - 1)
      RZ_STORE(states[first + __builtin_ctzl(unseen)], RZ_SLOT_AVAILABLE);
    available += __builtin_popcountl(rz_span_match(span, first, RZ_SLOT_AVAILABLE));
  }
  return available;
}

// The lists of spans with room are rebuilt in address order, which keeps the heap compact.
static void release_generation(uint8_t generation) {
  static struct rz_span **ends[RZ_CLASS_LIMIT];
  rz_lock(&rz_spans_lock);
  for (size_t class = 0; class < RZ_CLASS_LIMIT; class++)
    ends[class] = &rz_spans_with_room[class];
  for (struct rz_span *span = rz_span_next(NULL), *next; span; span = next) {
    next = rz_span_next(span);
    size_t available = release_slots(span, generation);
    if (span->is_owned)
      continue;
    if (available == rz_span_slots(span)) {
      rz_span_put(span);
    } else if (available > rz_span_slots(span) / 16) {
      *ends[span->class] = span;
      ends[span->class] = &span->next;
    }
  }
  for (size_t class = 0; class < RZ_CLASS_LIMIT; class++)
    *ends[class] = NULL;
  rz_unlock(&rz_spans_lock);
}

static void sweep(void) {
  uint8_t generation = RZ_LOAD(rz_freed_state);
  atomic_store(&rz_freed_state, other_generation(generation));
  atomic_store(&freed_since_sweep, 0);

  struct rz_scanner scanner = {.visit = spare_blocks};
  struct rz_stack_top top;
  rz_stack_top_save(&top);
  rz_scanner_init(&scanner);
  rz_scan_roots(&scanner, &top);
  RZ_FOR_EACH_THREAD (thread) {
    spare_blocks(&scanner, thread->heap.recent, RZ_RECENT_FREES);
  }
  for (struct rz_span *span = rz_span_next(NULL); span; span = rz_span_next(span))
    scan_live_blocks(&scanner, span);
  rz_scanner_deinit(&scanner);

  release_generation(generation);
  // Tying the wait to the cost makes sweeping a constant amount of work for each freed byte.
  RZ_STORE(sweep_due_at, rz_max(LEAST_BETWEEN_SWEEPS, scanner.cost / 2));
}

RZ_NOINLINE void rz_sweep_if_due(struct rz_heap_cache *cache) {
  size_t freed = atomic_fetch_add(&freed_since_sweep, cache->freed_bytes) + cache->freed_bytes;
  cache->freed_bytes = 0;
  size_t due_at = RZ_LOAD(sweep_due_at);
  if (freed < due_at)
    return;
  // Threads that free faster than another can sweep must wait, or the heap would grow unchecked.
  if (freed >= 2 * due_at)
    rz_lock(&rz_scan_lock);
  else if (!rz_lock_try(&rz_scan_lock))
    return;
  if (freed_since_sweep >= sweep_due_at)
    sweep();
  rz_unlock(&rz_scan_lock);
}

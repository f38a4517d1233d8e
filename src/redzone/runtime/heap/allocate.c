#include "heap/allocate.h"

#include "base/options.h"
#include "base/real.h"
#include "heap/limits.h"
#include "heap/observers.h"
#include "heap/pinned.h"
#include "heap/recycle.h"
#include "heap/refusals.h"
#include "heap/sparse.h"
#include "heap/sweep.h"
#include "heap/tuning.h"

#include <sys/mman.h>

enum { REUSED_FILL_LIMIT = 128 * 1024 };

// A checker that follows unset bytes has a fill of its own.
#define CHECKER_FILLS RZ_IS_HEARD(rz_on_block_unset)

// Beyond this the padding would waste most of a slot.
enum { LARGEST_SMALL_ALIGNMENT = 4096 };

// A freed block this large gives its pages back at once.
#define RELEASE_FROM ((RZ_HEAP_COMPACT ? 4 : 32) * RZ_MIB)

// Passing the request itself to a slow path would make the fast path build it in memory.
#define COPY_OF(r) \
  ((struct rz_request){(r).via, (r).frame, (r).size, (r).alignment, (r).family, (r).zeroed})

struct rz_span *rz_spans_with_room[RZ_CLASS_LIMIT];

struct taken_span {
  struct rz_span *span;
  bool is_untouched;
};

static struct taken_span try_to_take_span(size_t units, unsigned class, bool may_grow) {
  rz_lock(&rz_spans_lock);
  size_t units_before = rz_units_used;
  struct rz_span *span = rz_spans_with_room[class];
  if (span)
    rz_spans_with_room[class] = span->next;
  else
    span = rz_span_take(units, class, may_grow);
  if (span)
    span->is_owned = class != RZ_CLASS_LARGE;
  struct taken_span taken = {span, rz_units_used != units_before &&
                                       rz_unit_begin(units_before) >= rz_recycled_end};
  rz_unlock(&rz_spans_lock);
  return taken;
}

static struct taken_span take_span(struct rz_heap_thread *cache, size_t units, unsigned class) {
  uintptr_t sp = rz_stack_pointer();
  if (rz_self && rz_range_has(rz_self->stack, sp) && (!rz_self->deepest || sp < rz_self->deepest))
    rz_self->deepest = sp;
  rz_sweep_account(cache);
  rz_sweep_if_due(false);
  struct taken_span taken = try_to_take_span(units, class, false);
  if (taken.span)
    return taken;
  rz_sweep_if_due(true);
  return try_to_take_span(units, class, true);
}

static struct rz_span *exchange_span(struct rz_heap_thread *cache, unsigned class) {
  struct rz_span *span = cache->windows[class].span;
  if (span)
    RZ_STORE(span->is_owned, false);
  span = take_span(cache, rz_classes[class].units, class).span;
  if (span && span->use != RZ_SPAN_IN_USE) {
    rz_on_heap_unused(rz_span_range(span));
    RZ_STORE(span->use, RZ_SPAN_IN_USE);
  }
  return span;
}

// Move the window on to the next available slots, in address order. False if the heap is full.
static RZ_NOINLINE bool advance_window(struct rz_heap_thread *cache, unsigned class_number) {
  struct rz_window *window = &cache->windows[class_number];
  const struct rz_class *class = &rz_classes[class_number];
  size_t first = window->span ? window->states - rz_span_states(window->span) + 64 : class->slots;
  for (;; first += 64) {
    if (first >= class->slots) {
      window->span = exchange_span(cache, class_number);
      if (!window->span)
        return false;
      first = 0;
    }
    window->available = rz_span_match(window->span, first, RZ_SLOT_AVAILABLE);
    if (!first && class->margin + RZ_HEADER_SIZE < rz_least_red_zone)
      window->available &= ~(uint64_t)1; // the first slot widens the margin
    if (window->available) {
      cache->allocated_bytes += (size_t)__builtin_popcountl(window->available) * class->slot_size;
      window->states = rz_span_states(window->span) + first;
      window->first_slot =
          rz_span_range(window->span).begin + class->margin + first * class->slot_size;
      return true;
    }
  }
}

RZ_INLINE struct rz_header new_header(const struct rz_thread *thread, struct rz_request request) {
  return (struct rz_header){
      .allocated = rz_thread_trace(thread, request.frame),
      .size = request.size,
      .family = request.family,
      .is_root = thread->leak_checks_disabled != 0,
      .alignment_log = request.alignment ? rz_log2(request.alignment) : 0,
      .allocating_thread = thread->short_id,
  };
}

RZ_INLINE void announce_block(struct rz_request request, struct rz_range block, rz_trace_id trace) {
  if (request.zeroed)
    rz_on_bytes_set(block.begin, request.size);
  else
    rz_on_block_unset(block, trace, ((const struct rz_frame_link *)request.frame)->pc);
  rz_on_block_given(request.via, block, trace);
}

// From here on a leak check can see the block, so a register must already point to it.
RZ_INLINE void *publish_block(uintptr_t begin, _Atomic uint8_t *state) {
  __asm__ volatile("" : "+r"(begin));
  RZ_STORE(*state, RZ_SLOT_LIVE);
  return (void *)begin;
}

// May write up to the next multiple of 16, which is still in the slot. Overlapping stores need
// fewer branches than a loop, and the same ones as the shadow of that size.
RZ_INLINE void fill_small(uintptr_t begin, size_t size, uint8_t byte) {
  char *start = (char *)begin;
  size_t rounded = rz_align_up(size, 16);
#define FILL_ENDS(width) \
  (__builtin_memset_inline(start, byte, width), \
   __builtin_memset_inline(start + rounded - (width), byte, width))
  if (rounded <= 16)
    __builtin_memset_inline(start, byte, 16);
  else if (rounded <= 48)
    FILL_ENDS(32);
  else if (rounded <= 96)
    FILL_ENDS(48);
  else if (rounded <= 192)
    FILL_ENDS(96);
  else
    rz_memset(start, byte, size);
#undef FILL_ENDS
}

RZ_INLINE void *allocate_small(struct rz_thread *thread, struct rz_request request,
                               size_t alignment) {
  unsigned class = rz_class_for(request.size + alignment - RZ_MIN_ALIGNMENT);
  struct rz_window *window = &rz_heap_thread(thread)->windows[class];
  if (RZ_UNLIKELY(!window->available) && !advance_window(rz_heap_thread(thread), class))
    return NULL;
  // First, so that the walk's chain of loads overlaps with all the rest.
  struct rz_header header = new_header(thread, request);
  size_t index = __builtin_ctzl(window->available);
  window->available &= window->available - 1;
  size_t slot_size = rz_classes[class].slot_size;
  uintptr_t slot = window->first_slot + index * slot_size;
  uintptr_t begin = rz_align_up(slot + RZ_HEADER_SIZE, alignment);
  // Memory that comes out of quarantine is cold, and the next slots are likely to be used soon.
  __builtin_prefetch((char *)slot + 3 * slot_size, 1);
  __builtin_prefetch((char *)slot + 3 * slot_size + 64, 1);
  if (request.zeroed)
    fill_small(begin, request.size, 0);
  else if (RZ_HEAP_RED_ZONES && !CHECKER_FILLS)
    fill_small(begin, rz_min(request.size, RZ_FILL_LIMIT), RZ_FILL_BYTE);
  rz_on_block_allocated(slot, slot_size, begin, request.size);
  announce_block(request, (struct rz_range){begin, begin + request.size}, header.allocated);
  begin = rz_ask_block_pointer(&header, (struct rz_header *)slot, request.size, slot_size, begin);
  *(struct rz_header *)slot = header;
  return publish_block(begin, &window->states[index]);
}

// The heap is reserved without accounting, so ask the kernel what it would have told glibc.
static bool kernel_would_grant(size_t size) {
  if (size < RZ_GIB)
    return true;
  long probe =
      RZ_SYSCALL(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return probe > 0 && RZ_SYSCALL(munmap, probe, size) == 0;
}

// What a large block counts for in timing sweeps. A huge one may never be touched, and once it
// is freed only its shadow stays.
static size_t weight_of_large(size_t size) { return size < RELEASE_FROM ? size : size / 8; }

static void *allocate_large(struct rz_thread *thread, struct rz_request request, size_t alignment) {
  size_t limit =
      rz_options.max_allocation_size_mb ? rz_options.max_allocation_size_mb * RZ_MIB : RZ_HEAP_SIZE;
  if (request.size > limit || alignment > RZ_HEAP_SIZE ||
      !kernel_would_grant(request.size + alignment))
    return NULL;
  size_t zone = rz_red_zone_for(request.size);
  size_t units = rz_align_up(rz_max(zone, alignment) + request.size + zone, RZ_UNIT) / RZ_UNIT;
  struct taken_span taken = take_span(rz_heap_thread(thread), units, RZ_CLASS_LARGE);
  struct rz_span *span = taken.span;
  if (!span)
    return NULL;
  rz_heap_thread(thread)->allocated_bytes += weight_of_large(units * RZ_UNIT);

  struct rz_range slot = rz_span_range(span);
  // Filling what the last block hardly touched would take memory that this one may not need either.
  if (!taken.is_untouched && request.size >= REUSED_FILL_LIMIT && rz_is_hardly_touched(slot))
    taken.is_untouched = rz_release_pages(slot);
  uintptr_t begin = rz_align_up(slot.begin + zone, alignment);
  span->block = (struct rz_range){begin, begin + request.size};
  size_t fill_limit = taken.is_untouched ? RZ_FILL_LIMIT : REUSED_FILL_LIMIT;
  if (!request.zeroed)
    rz_memset((void *)begin, RZ_FILL_BYTE, CHECKER_FILLS ? 0 : rz_min(request.size, fill_limit));
  else if (!taken.is_untouched && request.size >= RELEASE_FROM)
    rz_zero(begin, request.size);
  else if (!taken.is_untouched)
    rz_memset((void *)begin, 0, request.size);
  if (taken.is_untouched || request.size >= RELEASE_FROM)
    rz_on_untouched_block_allocated(slot, span->block);
  else
    rz_on_block_allocated(slot.begin, slot.end - slot.begin, begin, request.size);
  struct rz_header header = new_header(thread, request);
  announce_block(request, span->block, header.allocated);
  begin = rz_ask_block_pointer(&header, &span->header, request.size, 0, begin);
  span->header = header;
  void *block = publish_block(begin, rz_span_states(span));
  RZ_STORE(span->use, RZ_SPAN_IN_USE);
  return block;
}

static RZ_NOINLINE void *allocate_any(struct rz_request request) {
  struct rz_thread *thread = rz_thread_borrow();
  size_t alignment = rz_max(request.alignment, RZ_MIN_ALIGNMENT);
  bool is_small = alignment <= LARGEST_SMALL_ALIGNMENT &&
                  request.size <= RZ_LARGEST_SMALL + RZ_MIN_ALIGNMENT - alignment;
  void *block = NULL;
  if (!rz_is_over_soft_limit)
    block = is_small ? allocate_small(thread, request, alignment)
                     : allocate_large(thread, request, alignment);
  if (block && rz_heap_takes_slow_paths)
    rz_tuning_apply_to_new(thread, block, request);
  rz_thread_give_back(thread);
  if (!block)
    rz_refuse_size(request);
  else if (rz_heap_takes_slow_paths)
    rz_observe_allocation(block, request.size);
  return block;
}

// Inlined, so that each exported function keeps only the branches that its request can take.
RZ_ALWAYS_INLINE void *rz_allocate(struct rz_request request) {
  struct rz_thread *thread = rz_self;
  if (RZ_LIKELY(thread && request.size <= RZ_LARGEST_SMALL && !request.alignment &&
                !rz_heap_takes_slow_paths)) {
    void *block = allocate_small(thread, request, RZ_MIN_ALIGNMENT);
    if (RZ_LIKELY(block))
      return block;
  }
  return allocate_any(COPY_OF(request));
}

RZ_INLINE bool points_to(uintptr_t pointer, struct rz_block block) {
  return rz_ask_address_of(pointer) == block.begin && rz_ask_is_meant_for(pointer, block.header);
}

RZ_INLINE rz_trace_id trace_of_free(const struct rz_thread *thread, struct rz_request request) {
  return RZ_HEAP_TRACES_FREES ? rz_thread_trace(thread, request.frame) : 0;
}

static bool is_live_block(struct rz_block block, uintptr_t pointer) {
  return block.state && points_to(pointer, block) && *block.state == RZ_SLOT_LIVE;
}

static RZ_COLD void report_not_live(uintptr_t pointer, struct rz_request request) {
  uintptr_t address = rz_ask_address_of(pointer);
  bool was_block = rz_block_at(address).begin == address && address &&
                   (rz_ask_may_be_freed(address) || rz_is_sealed(address));
  rz_report_bad_free(was_block ? "double-free" : "invalid-free", address, request);
}

RZ_INLINE bool is_same_type(struct rz_block block, struct rz_request request) {
  if (request.family == RZ_FAMILY_MALLOC)
    return true;
  unsigned alignment_log = request.alignment ? rz_log2(request.alignment) : 0;
  return (!request.size || request.size == block.size) &&
         alignment_log == block.header->alignment_log;
}

// Of two threads that free one block at once, only one gets true.
RZ_INLINE bool claim_block(struct rz_block block) {
  uint8_t expected = RZ_SLOT_LIVE;
  if (!RZ_LOAD(rz_threads)->next)
    return *block.state == expected;
  return atomic_compare_exchange_strong(block.state, &expected, RZ_SLOT_FREEING);
}

// `cost` is the memory that stays in use until a sweep releases the block.
RZ_INLINE void retire_block(struct rz_thread *thread, struct rz_block block, rz_trace_id trace,
                            size_t cost) {
  block.header->freed = trace;
  block.header->freeing_thread = thread->short_id;
  rz_on_block_freed(block.header, block.slot, rz_block_range(block));
  RZ_STORE(*block.state, RZ_LOAD(rz_freed_state));
  rz_heap_thread(thread)->freed_bytes += cost;
  if (RZ_UNLIKELY(rz_heap_thread(thread)->freed_bytes >= RZ_REPORTING_BATCH))
    rz_sweep_account(rz_heap_thread(thread));
}

RZ_INLINE void retire_small(struct rz_thread *thread, struct rz_block block, rz_trace_id trace) {
  rz_heap_thread(thread)->recent[rz_heap_thread(thread)->frees++ % RZ_RECENT_FREES] = block.begin;
  retire_block(thread, block, trace, block.slot.end - block.slot.begin);
}

static void retire_large(struct rz_thread *thread, struct rz_block block, rz_trace_id trace) {
  size_t size = block.slot.end - block.slot.begin;
  if (size >= RELEASE_FROM)
    rz_release_pages(block.slot);
  if (!RZ_HEAP_QUARANTINE && RZ_HEAP_TRACES_FREES)
    RZ_STORE(rz_latest_large_free, block.begin);
  retire_block(thread, block, trace, weight_of_large(size));
}

// The hook that has kept a block calls free() on it later, however it was allocated.
static void leave_to_hook(uintptr_t pointer) {
  struct rz_block block = rz_block_at(rz_ask_address_of(pointer));
  if (is_live_block(block, pointer))
    block.header->family = RZ_FAMILY_MALLOC;
}

static RZ_NOINLINE void free_any(uintptr_t pointer, struct rz_request request) {
  uintptr_t address = rz_ask_address_of(pointer);
  if (rz_heap_takes_slow_paths && !rz_observe_free((void *)pointer)) {
    leave_to_hook(pointer);
    return;
  }
  struct rz_thread *thread = rz_thread_borrow();
  rz_trace_id trace = rz_options.fast_unwind_on_malloc
                          ? trace_of_free(thread, request)
                          : rz_thread_trace_slowly(thread, request.frame);
  struct rz_block block = rz_block_at(address);
  if (is_live_block(block, pointer)) {
    if (block.header->family != request.family) {
      if (rz_options.alloc_dealloc_mismatch)
        rz_report_bad_free("alloc-dealloc-mismatch", address, request);
    } else if (!is_same_type(block, request) && rz_options.new_delete_type_mismatch) {
      rz_report_bad_free("new-delete-type-mismatch", address, request);
    }
  }
  if (is_live_block(block, pointer)) {
    rz_on_block_freeing(request.via, rz_block_range(block), trace);
    rz_tuning_apply_to_freed((void *)pointer, block.size);
  }
  if (!is_live_block(block, pointer) || !claim_block(block))
    report_not_live(pointer, request);
  else if (rz_span_at(address)->class != RZ_CLASS_LARGE)
    retire_small(thread, block, trace);
  else
    retire_large(thread, block, trace);
  rz_thread_give_back(thread);
}

RZ_ALWAYS_INLINE void rz_free(void *pointer, struct rz_request request) {
  uintptr_t address = rz_ask_address_of((uintptr_t)pointer);
  struct rz_thread *thread = rz_self;
  if (RZ_LIKELY(thread && rz_in_small_span(address) && !rz_heap_takes_slow_paths)) {
    __builtin_prefetch((const char *)pointer - RZ_HEADER_SIZE, 1);
    rz_trace_id trace = trace_of_free(thread, request);
    struct rz_block block = rz_small_block_at(address);
    if (RZ_LIKELY(points_to((uintptr_t)pointer, block) && block.header->family == request.family &&
                  is_same_type(block, request) && claim_block(block))) {
      rz_on_block_freeing(request.via, rz_block_range(block), trace);
      retire_small(thread, block, trace);
      return;
    }
  }
  if (pointer)
    free_any((uintptr_t)pointer, COPY_OF(request));
}

RZ_INLINE struct rz_block block_at(uintptr_t pointer) {
  uintptr_t address = rz_ask_address_of(pointer);
  return RZ_LIKELY(rz_in_small_span(address)) ? rz_small_block_at(address) : rz_block_at(address);
}

RZ_ALWAYS_INLINE void *rz_reallocate(void *pointer, struct rz_request request) {
  struct rz_request release = {.via = request.via, .frame = request.frame};
  struct rz_block old = pointer ? block_at((uintptr_t)pointer) : (struct rz_block){0};
  void *block = NULL;
  bool only_frees = !request.size && rz_options.allocator_frees_and_returns_null_on_realloc_zero;
  if (!pointer || (!only_frees && is_live_block(old, (uintptr_t)pointer))) {
    block = rz_allocate(request);
    if (!block || !pointer)
      return block;
    rz_on_bytes_copied((uintptr_t)block, (uintptr_t)pointer, rz_min(old.size, request.size));
    rz_memcpy(block, pointer, rz_min(old.size, request.size));
  }
  rz_free(pointer, release);
  return block;
}

size_t rz_allocated_size(const char *via, const void *pointer) {
  struct rz_block block = block_at((uintptr_t)pointer);
  if (is_live_block(block, (uintptr_t)pointer))
    return block.size;
  if (RZ_HEAP_RED_ZONES && pointer && rz_options.check_malloc_usable_size)
    rz_report_bad_size_query(via, (uintptr_t)pointer);
  return 0;
}

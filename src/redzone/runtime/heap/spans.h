// Divides the heap's addresses among size classes and large blocks.
//
// The heap is one range of addresses, cut into spans of whole units. A span holds the slots of one
// size class, or one large block. All bookkeeping that the allocator relies on lies outside the
// heap, where the program's bugs cannot reach it.
#pragma once

#include "base/system.h"
#include "events.h"
#include "heap/classes.h"
#include "process/trace.h"

#define RZ_UNIT (16 * RZ_KIB)
#define RZ_UNIT_LIMIT (RZ_HEAP_SIZE / RZ_UNIT)

// The states of slots lie in two tables, so that a span of a few large ones does not take a page.
#define RZ_FEW_STATES 8 // for each unit, in the first table
#define RZ_MANY_STATES (RZ_UNIT / RZ_SMALLEST_SLOT)
#define RZ_STATES_SIZE (RZ_UNIT_LIMIT * (RZ_FEW_STATES + RZ_MANY_STATES))
extern _Atomic uint8_t *rz_slot_states;

// Which function a block must be freed with.
enum rz_family { RZ_FAMILY_MALLOC, RZ_FAMILY_NEW, RZ_FAMILY_NEW_ARRAY };

// What reports say of a block. A small block's is at the start of its slot.
struct rz_header {
  rz_trace_id allocated;
  uint16_t size : 15;   // small blocks only
  uint16_t is_root : 1; // the program has said that it is no leak
  uint8_t family : 2;
  uint8_t alignment_log : 6; // 0 unless the program asked for an alignment
  uint8_t tag;
  union {
    rz_trace_id freed;
    uint8_t earlier_tag; // until it is freed: that of the block that was here before
  };
  uint16_t allocating_thread, freeing_thread;
};
_Static_assert(sizeof(struct rz_header) == RZ_HEADER_SIZE, "blocks follow their headers");

enum rz_span_use { RZ_SPAN_NONE, RZ_SPAN_FREE, RZ_SPAN_IN_USE };

struct rz_span {
  _Atomic uint8_t use;
  uint8_t class;
  atomic_bool is_owned;     // by a thread's window
  bool is_guarded;          // the program has made some page of it unreadable
  uint8_t sweeps_outlasted; // while pinned: see pinned.h
  uint32_t units;
  struct rz_span *next, *previous; // in a list of free spans, or of spans with room
  struct rz_range block;           // this and the header are a large block's
  struct rz_header header;
  _Atomic(struct rz_header *) moved_headers; // those of its slots, once it is decommitted
  size_t decommitted_at;                     // 0 unless it is
};

struct rz_unit {
  uint32_t first; // the first unit of the span that last covered this one
  uint16_t class;
  bool is_sealed;     // see pinned.h
  bool is_pointed_to; // a sweep notes this for a sealed span as a whole, in its first unit
};

// Each of these is indexed by unit. Only a span's first unit has a meaningful `struct rz_span`.
extern struct rz_span *rz_spans;
extern struct rz_unit *rz_units;
extern atomic_size_t rz_units_used;

// Guards the lists of spans. The callers of `take` and `put` hold it.
extern struct rz_lock rz_spans_lock;

void rz_spans_init(void);

// Null if no free span will do and the heap may not grow, or cannot. Scans ignore the span until
// its `use` is set to RZ_SPAN_IN_USE.
struct rz_span *rz_span_take(size_t units, unsigned class, bool may_grow);
void rz_span_put(struct rz_span *span);

// The span in use that holds `address`, or null.
struct rz_span *rz_span_at(uintptr_t address);

// The first span in use after `span`, or after null for the first of all.
struct rz_span *rz_span_next(struct rz_span *span);

RZ_INLINE bool rz_in_heap(uintptr_t address) { return address - RZ_HEAP_BASE < RZ_HEAP_SIZE; }
RZ_INLINE size_t rz_unit_of(uintptr_t address) { return (address - RZ_HEAP_BASE) / RZ_UNIT; }
RZ_INLINE uintptr_t rz_unit_begin(size_t unit) { return RZ_HEAP_BASE + unit * RZ_UNIT; }

RZ_INLINE struct rz_range rz_span_range(const struct rz_span *span) {
  size_t first = span - rz_spans;
  return (struct rz_range){rz_unit_begin(first), rz_unit_begin(first + span->units)};
}

RZ_INLINE _Atomic uint8_t *rz_states_at(size_t first_unit, const struct rz_class *class) {
  return class->states + first_unit * class->states_per_unit;
}

RZ_INLINE _Atomic uint8_t *rz_span_states(const struct rz_span *span) {
  return rz_states_at(span - rz_spans, &rz_classes[span->class]);
}

RZ_INLINE size_t rz_span_slots(const struct rz_span *span) {
  return span->class == RZ_CLASS_LARGE ? 1 : rz_classes[span->class].slots;
}

// Which of the 64 slots from `first` on are in `state`.
RZ_INLINE uint64_t rz_span_match(const struct rz_span *span, size_t first, uint8_t state) {
  size_t left = rz_span_slots(span) - first;
  uint64_t matches = rz_match_64_bytes((const void *)(rz_span_states(span) + first), state);
  atomic_thread_fence(memory_order_acquire);
  return left < 64 ? matches & (((uint64_t)1 << left) - 1) : matches;
}

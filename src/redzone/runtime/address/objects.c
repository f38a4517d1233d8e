#include "address/objects.h"

#include "address/frames.h"
#include "address/globals.h"
#include "heap/block.h"

RZ_INLINE struct rz_memo *memo_for(struct rz_thread *thread, uintptr_t base) {
  return &thread->mode.memos[base / RZ_KIB % RZ_MEMOS];
}

// A slot holds one block, and the rest of it is poisoned.
RZ_INLINE bool shares_slot(uintptr_t base, uintptr_t address) {
  struct rz_unit unit = rz_units[rz_unit_of(base - 1)];
  if (unit.class == RZ_CLASS_LARGE)
    return rz_range_has(rz_spans[unit.first].block, address);
  const struct rz_class *class = &rz_classes[unit.class];
  uintptr_t first = rz_unit_begin(unit.first) + class->margin;
  uintptr_t index = (base - 1 - first) * class->reciprocal >> RZ_RECIPROCAL_BITS;
  return address - first - index * class->slot_size < class->slot_size;
}

RZ_INLINE bool shares_variable(uintptr_t base, uintptr_t address) {
  if (!rz_self)
    return false;
  const struct rz_memo *memo = memo_for(rz_self, base);
  return rz_range_has(memo->range, address) && rz_range_reaches(memo->range, base) &&
         *memo->guard >= RZ_REACH && *memo->witness == memo->value;
}

__attribute__((preserve_all, used)) bool rz_object_surely_holds(uintptr_t base, uintptr_t address,
                                                                size_t size) {
  return (rz_in_heap(base - 1) ? shares_slot(base, address) : shares_variable(base, address)) &&
         *rz_shadow(address) + address % RZ_GRANULE + size <= RZ_REACH;
}

RZ_NOINLINE __attribute__((preserve_all)) bool rz_surely_stays_in_variable(uintptr_t base,
                                                                           struct rz_range access) {
  struct rz_memo found = rz_frames_variable_near(base);
  if (!found.range.end)
    found = rz_globals_variable_before(base);
  if (rz_self && found.witness && rz_range_reaches(found.range, base)) {
    // A signal handler may read the memo at any point, so its range comes last.
    struct rz_memo *memo = memo_for(rz_self, base);
    memo->range.end = memo->range.begin;
    atomic_signal_fence(memory_order_seq_cst);
    memo->witness = found.witness;
    memo->value = found.value;
    memo->guard = found.guard;
    atomic_signal_fence(memory_order_seq_cst);
    memo->range = found.range;
  }
  return rz_stays_in(found.range, base, access);
}

struct rz_object rz_object_at(uintptr_t address) {
  struct rz_object object = {rz_frames_variable_near(address).range, "stack-buffer-overflow"};
  struct rz_block block = rz_block_at(address - 1);
  if (!object.range.end && block.state && *block.state == RZ_SLOT_LIVE)
    object = (struct rz_object){rz_block_range(block), "heap-buffer-overflow"};
  if (!object.range.end)
    object = (struct rz_object){rz_globals_variable_at(address), "global-buffer-overflow"};
  return object.range.end && rz_range_reaches(object.range, address) ? object
                                                                     : (struct rz_object){0};
}

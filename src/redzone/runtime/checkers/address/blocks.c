// Keeps the shadow of the heap.
#include "checkers/address/shadow.h"
#include "findings/finding.h"
#include "heap/pinned.h"

// Slots up to this size take their shadow from a table.
enum { QUICK_SLOT = 64 * RZ_GRANULE, SLOT_HEADER = 2 * RZ_GRANULE };

RZ_ALWAYS_INLINE void address_on_block_allocated(uintptr_t slot, size_t slot_size, uintptr_t begin,
                                                 size_t size) {
  if (RZ_LIKELY(slot_size <= QUICK_SLOT && begin == slot + SLOT_HEADER)) {
    const uint8_t *ramp = &rz_shadow_ramps[size % RZ_GRANULE][RZ_RAMP_END - size / RZ_GRANULE];
    rz_shadow_copy(rz_shadow(slot), ramp - 2, slot_size / RZ_GRANULE);
    rz_shadow(slot)[0] = rz_shadow(slot)[1] = RZ_POISON_HEAP;
    return;
  }
  uintptr_t end = rz_align_up(begin + size, RZ_GRANULE);
  rz_shadow_poison(slot, begin - slot, RZ_POISON_HEAP);
  rz_shadow_open(begin, size);
  rz_shadow_poison(end, slot + slot_size - end, RZ_POISON_HEAP);
}

static const uint8_t freed_slot_shadow[QUICK_SLOT / RZ_GRANULE] = {
    RZ_POISON_HEAP, RZ_POISON_HEAP, [2 ... QUICK_SLOT / RZ_GRANULE - 1] = RZ_POISON_FREED};
_Static_assert(SLOT_HEADER == sizeof(struct rz_header), "the shadow must know a slot's layout");

RZ_ALWAYS_INLINE void address_on_block_freed(const struct rz_header *header, struct rz_range whole,
                                             struct rz_range block) {
  uintptr_t slot = whole.begin;
  size_t slot_size = whole.end - whole.begin;
  if (RZ_LIKELY(slot_size <= QUICK_SLOT))
    rz_shadow_copy(rz_shadow(slot), freed_slot_shadow, slot_size / RZ_GRANULE);
  else
    rz_shadow_poison(slot + SLOT_HEADER, slot_size - SLOT_HEADER, RZ_POISON_FREED);
}

void address_on_heap_unused(struct rz_range range) {
  rz_shadow_poison(range.begin, range.end - range.begin, RZ_POISON_HEAP);
}

void address_on_untouched_block_allocated(struct rz_range slot, struct rz_range block) {
  rz_shadow_clear(block.begin, block.end - block.begin);
  rz_shadow_mark_end(block.begin, block.end - block.begin);
  address_on_heap_unused((struct rz_range){slot.begin, block.begin});
  address_on_heap_unused((struct rz_range){rz_align_up(block.end, RZ_GRANULE), slot.end});
}

struct rz_range address_answer_shadow_of(struct rz_range range) {
  return (struct rz_range){(uintptr_t)rz_shadow(range.begin), (uintptr_t)rz_shadow(range.end)};
}

// A sealed span has no shadow, and faults instead.
bool address_answer_handles_fault(const siginfo_t *info, ucontext_t *context) {
  uintptr_t address = (uintptr_t)info->si_addr;
  if (info->si_signo != SIGSEGV || info->si_code != SEGV_ACCERR || !rz_pinned_unseal(address))
    return false;
  uintptr_t pcs[RZ_TRACE_LIMIT] = {0};
  if (rz_finding_begin_at("use-after-free", rz_trace_interrupted(context, pcs), 0)) {
    rz_record_text("access", rz_context_was_write(context) ? "write" : "read");
    rz_record_address("address", address);
    rz_ask_describes(address);
    rz_finding_end();
  }
  return true;
}

RZ_ALWAYS_INLINE bool address_answer_may_be_freed(uintptr_t address) {
  return rz_shadow_is_freed(address);
}

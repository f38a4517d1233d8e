#include "checkers/uninit/pointers.h"

#include "checkers/uninit/report.h"
#include "heap/block.h"
#include "process/thread.h"

struct place_search {
  uint32_t pattern;
  uintptr_t address;
  size_t offset;
  bool is_ambiguous;
};

// Offsets count from `base`.
static void search_for_places(struct place_search *search, struct rz_range range, uintptr_t base) {
  for (uintptr_t at = rz_align_up(range.begin, 8); at + 8 <= range.end && !search->is_ambiguous;
       at += 8) {
    uint64_t expected = rz_word_at(rz_uninit_shadow(at)) ^ RZ_UNINIT_KEY * 0x0101010101010101U;
    if (!rz_is_unset_pointer(expected) || rz_word_at((const void *)at) != expected ||
        rz_origin_of_pointer(expected).pattern != search->pattern)
      continue;
    search->is_ambiguous = search->address && search->offset != at - base;
    search->address = at;
    search->offset = at - base;
  }
}

uintptr_t rz_only_place_of(struct rz_origin pointer) {
  struct place_search search = {.pattern = pointer.pattern};
  for (struct rz_span *span = rz_span_next(NULL); span; span = rz_span_next(span))
    for (size_t i = 0; i < rz_span_slots(span); i++) {
      if (rz_span_states(span)[i] != RZ_SLOT_LIVE || span->is_guarded)
        continue;
      struct rz_block block = rz_span_block(span, i);
      if (rz_pattern_of_heap(block.header->allocated) == pointer.pattern)
        search_for_places(&search, rz_block_range(block), block.begin);
    }
  if (!search.address && rz_self) {
    const size_t deepest = 8 * RZ_MIB;
    struct rz_range stack = rz_self->stack;
    stack.begin = stack.end - rz_min(stack.end - stack.begin, deepest);
    search_for_places(&search, stack, 0);
  }
  return search.is_ambiguous ? 0 : search.address;
}

// The processor does not say which address was invalid, so look for one among the registers. An
// offset may have been added to it.
bool uninit_answer_handles_fault(const siginfo_t *info, ucontext_t *context) {
  for (int number = REG_R8; info->si_code == SI_KERNEL && number <= REG_RCX; number++) {
    uint64_t value = context->uc_mcontext.gregs[number];
    uint32_t added = (uint32_t)value - (value >> 32);
    if (rz_is_pattern(value >> 32) && added + (1U << 20) < 1U << 21)
      rz_uninit_report_fault(context, rz_origin_of_pointer(value));
  }
  return false;
}

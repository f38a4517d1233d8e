// Steps from a frame to its caller by the unwind tables, in a few loads and with no lock, which
// libgcc's unwinder cannot. The rule for each return address is worked out once, and cached.
#pragma once

#include "base/faults.h"
#include "process/trace.h"

// As in DWARF, the CFA is the stack pointer before the call. The return address lies below it.
struct rz_unwind_rule {
  uint16_t cfa_words; // above the stack pointer, or else 0: the frame pointer leads to the caller
  uint16_t fp_words : 8; // below the CFA lies the caller's frame pointer, or 0: it is unchanged
  uint16_t is_outermost : 1;
  uint16_t is_own_code : 1;     // the program's, and no library's: see instrument/own_code.py
  uint16_t is_checked_code : 1; // that, or a header's in a mode that marks those
};

void rz_unwind_rules_init(void);
struct rz_unwind_rule rz_unwind_rule_at(uintptr_t pc);

bool rz_has_seen_own_code(void);

// A library has gone, and another may take its addresses.
void rz_unwind_rules_forget(void);

enum { RZ_OWN_CODE_CACHE_SIZE = 4096 };
extern atomic_uintptr_t rz_own_code_cache[RZ_OWN_CODE_CACHE_SIZE];

// A quick test that may say no wrongly.
RZ_INLINE bool rz_is_known_own_code(uintptr_t pc) {
  return atomic_load_explicit(&rz_own_code_cache[pc % RZ_OWN_CODE_CACHE_SIZE],
                              memory_order_relaxed) == pc;
}

// A function's registers at its call. The stack is known to be readable from `sp` up to `limit`.
struct rz_unwind_state {
  uintptr_t pc, sp, fp, limit;
};

RZ_INLINE struct rz_unwind_state rz_unwind_begin(const struct rz_frame_link *callee,
                                                 uintptr_t limit) {
  return (struct rz_unwind_state){callee->pc, (uintptr_t)(callee + 1), (uintptr_t)callee->caller,
                                  limit};
}

// The end of a fiber's stack is not known, so the kernel is asked about each further page.
RZ_INLINE bool rz_unwind_can_read(struct rz_unwind_state *state, uintptr_t word) {
  if (word < state->sp || word % sizeof word)
    return false;
  while (RZ_UNLIKELY(word >= state->limit)) {
    if (word - state->limit > 64 * RZ_KIB || !rz_is_readable(state->limit))
      return false;
    state->limit = rz_align_up(state->limit + 1, RZ_PAGE);
  }
  return true;
}

// False if there is no caller.
RZ_INLINE bool rz_unwind_step(struct rz_unwind_state *state, struct rz_unwind_rule rule) {
  const size_t word = sizeof(uintptr_t);
  uintptr_t cfa = rule.cfa_words ? state->sp + rule.cfa_words * word : state->fp + 2 * word;
  uintptr_t saved_fp = rule.cfa_words ? cfa - rule.fp_words * word : state->fp;
  if (rule.is_outermost || !rz_unwind_can_read(state, cfa - word) || saved_fp < state->sp)
    return false;
  if (saved_fp != cfa)
    state->fp = *(const uintptr_t *)saved_fp;
  state->pc = *(const uintptr_t *)(cfa - word);
  state->sp = cfa;
  return state->pc != 0;
}

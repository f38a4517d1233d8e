// The cold paths of checked code, which it takes only when a mask or a shadow is not 0.
//
// A value in a register has a mask, with a bit set for each of its bits that is unset. Masks cross
// calls in the thread's own state. Unchecked code may come between, so the receiver takes a mask
// only if it was meant for that function, or for that return address.
#pragma once

#include "checkers/uninit/shadow.h"

struct rz_how {
  uint8_t errand; // an enum rz_errand, which says what the rest mean
  uint8_t details[3];
};

// The result replaces the first operand. The operands' own address stands for the caller's frame.
// If the first gives true, the second is called, with every register saved.
RZ_PRESERVE_ALL bool rz_errand_run(uint64_t *operands, struct rz_how how, uintptr_t pc);
void rz_errand_report(uint64_t *operands, struct rz_how how, uintptr_t pc);

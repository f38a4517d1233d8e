// Runs a function on a large stack of the runtime's. A finding may come on one with little room,
// such as a coroutine's or a signal handler's. For whoever may write records.
#pragma once

#include "base/system.h"

#include <signal.h>

// Each processor has a file for this.
void rz_call_at(char *stack_top, void (*function)(void *), void *argument);

// Returns the mask from before. Faults stay deliverable, or the kernel would end us in silence.
static inline uint64_t rz_signals_hold(void) {
  uint64_t held = ~((uint64_t)1 << (SIGSEGV - 1) | (uint64_t)1 << (SIGBUS - 1));
  uint64_t before = 0;
  RZ_SYSCALL(rt_sigprocmask, SIG_BLOCK, &held, &before, sizeof held);
  return before;
}

static inline void rz_signals_restore(uint64_t mask) {
  RZ_SYSCALL(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

static inline void rz_call_on_own_stack(void (*function)(void *), void *argument) {
  static char *top;
  if (!top)
    top = (char *)rz_private_memory(2 * RZ_MIB) + 2 * RZ_MIB;
  uint64_t mask = rz_signals_hold(); // the program's handlers expect a stack that it knows
  rz_call_at(top, function, argument);
  rz_signals_restore(mask);
}

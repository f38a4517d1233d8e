// Findings, as raw records. A process prints only its first. Each of these returns only if the
// program is to go on.
#pragma once

#include "checkers/guard/pool.h"

#include <signal.h>

void rz_report_bad_free(const struct rz_guarded *slot, uintptr_t address);
void rz_report_damage(const struct rz_guarded *slot, uintptr_t address);

// For a fault in the pool. It leaves the ending to its caller.
void rz_report_fault(uintptr_t address, const ucontext_t *context);

bool rz_is_recoverable(void);

// End as after a fault, unless the options say otherwise.
_Noreturn void rz_guard_halt(void);

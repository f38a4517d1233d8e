// The finding of this checker.
#pragma once

#include "checkers/uninit/origins.h"

// A value in a register decides something. `via` is the function that it is given to, or null.
void rz_uninit_report_value(enum rz_use use, const char *via, struct rz_origin origin);

// An access through an unset pointer has faulted. Returns only if that is to count as a crash.
void rz_uninit_report_fault(const ucontext_t *context, struct rz_origin origin);

// Report the first unset bytes among those that `via` reads, if there are any.
void rz_uninit_check_bytes(const char *via, uintptr_t begin, size_t size);

// While it is not 0, what libc reads for this thread is not checked.
extern RZ_THREAD_LOCAL unsigned rz_uninit_pauses;

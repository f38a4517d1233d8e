// Start-up, in two steps: the loader allocates memory before the environment can be read.
#pragma once

#include "base/base.h"

extern bool rz_ready;

// Make the heap, the checks and the hidden libc functions usable.
void rz_prepare(void);

// That, and options, signal handlers and the hooks for fork and exit. Only the first call acts.
void rz_start(char **environment);

// Every way into the runtime that can come before start-up passes through this.
RZ_INLINE void rz_ensure_ready(void) {
  if (RZ_UNLIKELY(!rz_ready))
    rz_prepare();
}

// Whose function a call reaches.
#pragma once

#include "base/base.h"

#include <stdatomic.h>

// The last callee of each sort that went by one name.
struct rz_callees {
  atomic_uintptr_t systems, other;
};

bool rz_libc_judge_callee(uintptr_t callee, struct rz_callees *known);

// Code that is not position-independent knows only a stub's address, so it gives 0 and is trusted.
RZ_INLINE bool rz_libc_is_systems(uintptr_t callee, struct rz_callees *known) {
  if (!callee || callee == atomic_load_explicit(&known->systems, memory_order_relaxed))
    return true;
  return callee != atomic_load_explicit(&known->other, memory_order_relaxed) &&
         rz_libc_judge_callee(callee, known);
}

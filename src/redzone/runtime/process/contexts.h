// Knows a call stack again without walking it.
//
// Checked code keeps a running hash of its return addresses (Bond and McKinley, "Probabilistic
// Calling Context"): see instrument/contexts.py. A stack is walked only for a hash that is not in
// the cache, so its depth costs nothing.
#pragma once

#include "base/index.h"
#include "process/trace.h"

RZ_EXPORT extern RZ_THREAD_LOCAL uint64_t __redzone_context;

enum { RZ_CONTEXT_CACHE_BITS = 16 };
extern _Atomic uint64_t rz_context_cache[1 << RZ_CONTEXT_CACHE_BITS];

// Of the stack that starts at this return address, which must lie in checked code.
RZ_INLINE uint64_t rz_context_at(uintptr_t pc) { return rz_hash(__redzone_context, pc); }

RZ_INLINE _Atomic uint64_t *rz_context_entry(uint64_t context) {
  return &rz_context_cache[context >> (64 - RZ_CONTEXT_CACHE_BITS)];
}

// An entry has the id in its low half, and in the other the 32 bits below those that chose it.
RZ_INLINE uint64_t rz_context_tag(uint64_t context) {
  return context >> (32 - RZ_CONTEXT_CACHE_BITS) << 32;
}

// 0 if it is not known.
RZ_INLINE rz_trace_id rz_context_trace(uint64_t context) {
  uint64_t entry = RZ_LOAD(*rz_context_entry(context)) ^ rz_context_tag(context);
  return RZ_LIKELY(entry >> 32 == 0) ? entry : 0;
}

RZ_INLINE rz_trace_id rz_context_remember(uint64_t context, rz_trace_id trace) {
  RZ_STORE(*rz_context_entry(context), rz_context_tag(context) | trace);
  return trace;
}

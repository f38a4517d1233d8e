// Call stacks. Those of allocations are walked by frame pointer where that will do, and kept once
// each, under a 32-bit id. That of a finding comes from libgcc's unwinder.
#pragma once

#include "base/arch.h"

typedef uint32_t rz_trace_id; // 0 is the empty trace
enum { RZ_TRACE_LIMIT = 256 };

// Return addresses, innermost first.
struct rz_trace {
  const uintptr_t *pcs;
  size_t depth;
};

// What a frame pointer points to.
struct rz_frame_link {
  const struct rz_frame_link *caller;
  uintptr_t pc; // in the caller
};

// An id is an index into these, where the depth stands before the return addresses.
extern uint64_t *rz_trace_words;

void rz_traces_init(void);

// Walk up from `frame`, reading nothing at or above `limit`. Takes no lock.
rz_trace_id rz_trace_capture(const void *frame, uintptr_t limit);

// The same, but it counts frames only from the first in the program's own code, and gets there by
// the unwind tables. So neither a deep library nor one without frame pointers hides the caller.
rz_trace_id rz_trace_to_own_code(const void *frame, uintptr_t limit);

// An id that names no trace gives the empty one: ids sit in headers that a bug can overwrite.
struct rz_trace rz_trace_get(rz_trace_id id);

// The first stored trace after that one, or 0. They start after 0.
rz_trace_id rz_trace_after(rz_trace_id id);

// The caller's stack. In a signal handler, it goes on with the code that was interrupted.
struct rz_trace rz_trace_unwind_up_to(uintptr_t *pcs, size_t limit);
RZ_INLINE struct rz_trace rz_trace_unwind(uintptr_t pcs[RZ_TRACE_LIMIT]) {
  return rz_trace_unwind_up_to(pcs, RZ_TRACE_LIMIT);
}

// That of the interrupted code alone. `pcs` must be zeroed.
struct rz_trace rz_trace_interrupted(const ucontext_t *context, uintptr_t pcs[RZ_TRACE_LIMIT]);

bool rz_is_runtime_code(uintptr_t pc);

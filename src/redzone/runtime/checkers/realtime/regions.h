// Finds the nonblocking function that the running code is in.
//
// A thread's count of them is only a hint, since a fiber library can switch stacks without our
// seeing it. The truth is on the stack, where each has a record in its frame.
#pragma once

#include "process/trace.h"
#include "realtime_abi.h"

// instrument/realtime/regions.py writes it.
struct rz_region {
  uintptr_t seal;              // its own address plus RZ_REGION_SEAL, until the function is left
  uintptr_t return_address_at; // in its frame
  const char *name;
  size_t depth; // how many the thread had entered before
};

// The name of the outermost one, or null.
const char *rz_region_name(void);

// Like rz_trace_unwind, but safe on a fiber. `pcs` must be zeroed.
struct rz_trace rz_region_trace(uintptr_t pcs[RZ_TRACE_LIMIT]);

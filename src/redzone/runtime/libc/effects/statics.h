// The effects on what libc keeps once for all threads.
#pragma once

#include "events.h"

// Its result points into a buffer that the next call, from any thread, overwrites.
#define RETURNS_STATIC (result ? rz_on_static_written(via, (uintptr_t)result) : (void)0)

// It goes on where the last call left off. A byte of ours stands for that hidden state.
#define KEEPS_STATE \
  static char hidden_state; \
  rz_on_static_written(via, (uintptr_t)&hidden_state)

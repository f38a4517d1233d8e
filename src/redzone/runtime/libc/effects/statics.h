// The effects on what libc keeps once for all threads.
#pragma once

#include "events.h"

// Of the other results, the first byte stands for all.
#define RZ_SIZE_OF_RESULT _Generic(result, struct tm *: sizeof(struct tm), default: 1)

// Its result points into a buffer that the next call, from any thread, overwrites.
#define RETURNS_STATIC \
  (result ? rz_on_static_written(via, (uintptr_t)result, RZ_SIZE_OF_RESULT) : (void)0)

// It goes on where the last call left off. A byte of ours stands for that hidden state.
#define KEEPS_STATE \
  static char hidden_state; \
  rz_on_static_written(via, (uintptr_t)&hidden_state, 1)

// The part of the heap that one thread has to itself, so that malloc and free need no lock.
#pragma once

#include "events.h"
#include "heap/classes.h"

// A window of 64 slots in a span that the thread owns.
struct rz_window {
  uint64_t available; // a bit for each slot
  uintptr_t first_slot;
  _Atomic uint8_t *states;
  struct rz_span *span;
};

enum { RZ_RECENT_FREES = 256 };

struct rz_heap_thread {
  size_t allocated_bytes, freed_bytes; // not yet reported to the sweeper
  size_t frees;
  struct rz_window windows[RZ_CLASS_LIMIT];
  // A sweep retains these, which gives even a pointer that it cannot see some protection.
  uintptr_t recent[RZ_RECENT_FREES];
};
RZ_THREAD_STATE(heap);

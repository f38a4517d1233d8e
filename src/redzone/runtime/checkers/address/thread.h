// What the address checker keeps for each thread.
#pragma once

#include "checkers/address/shadow.h"
#include "process/thread.h"

// A growable list whose storage never moves, so that other threads and signal handlers can read it.
struct rz_areas {
  struct rz_range *items;
  atomic_size_t count;
};

// A local or a global that --strict has looked up. It holds while `*version_at` equals `version`,
// and the shadow byte at `guard` is poison.
struct rz_cached_variable {
  struct rz_range range;
  const uintptr_t *version_at;
  uintptr_t version;
  const uint8_t *guard;
};
enum { RZ_CACHED_VARIABLES = 64, RZ_CACHE_STRETCH_LOG = 10 }; // each KiB of addresses maps to one

struct rz_address_thread {
  uintptr_t rings;                     // see frames.h
  size_t ring_sizes[RZ_FRAME_CLASSES]; // 0 until a ring is first used
  size_t laps[RZ_FRAME_CLASSES];       // the offset at which each ring's current lap begins
  struct rz_areas stack_areas;         // parts of real stacks that may hold red zones
  struct rz_areas tls_areas;           // its copies of padded thread-local variables
  bool has_unwound;
  struct rz_cached_variable variable_cache[RZ_CACHED_VARIABLES];
};
RZ_THREAD_STATE(address);

// Whether the program has, by <sanitizer/asan_interface.h>. If so, a stack may hold its poison.
extern atomic_bool rz_has_poisoned_outside_heap;

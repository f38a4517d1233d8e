// A freed block is reused only after a sweep has found no pointer to it, so a use after free is
// caught however late it comes. Other threads run on during a sweep: a pointer that they move past
// it costs a detection, never a false alarm.
#pragma once

#include "heap/cache.h"
#include "heap/scan.h"

// The state that a block takes when it is freed. Each sweep switches it to the other generation.
extern _Atomic uint8_t rz_freed_state;

// A thread calls rz_sweep_if_due each time that it has freed this much.
#define RZ_FREED_BATCH (64 * RZ_KIB)
void rz_sweep_if_due(struct rz_heap_cache *cache);

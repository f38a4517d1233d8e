// Sweeps, which decide when a freed block may be reused.
//
// A freed block is reused only after a sweep has found no pointer to it, so a use after free is
// caught however late it comes. Other threads run on during a sweep: a pointer that they move past
// it costs a detection, never a false alarm. While sweeps cannot read everything, a block also
// waits for as long as it would in ASan's quarantine.
#pragma once

#include "heap/cache.h"
#include "heap/scan.h"

// The state that a block takes when it is freed. Each sweep switches it to the other generation.
extern _Atomic uint8_t rz_freed_state;

// A large block can make a sweep due by itself. Where there is no quarantine it outlasts that one,
// so that a report can still name it.
extern atomic_uintptr_t rz_latest_large_free;

// Threads report what they have allocated and freed once it adds up to this.
#define RZ_REPORTING_BATCH (64 * RZ_KIB)
void rz_sweep_account(struct rz_heap_thread *cache);

// Called for want of memory. Sweeps are put off for as long as the heap need not grow, so most of
// them find much to release and little to scan. Returns whether one ran.
bool rz_sweep_if_due(bool heap_must_grow);

// Sweep now, and give the kernel the pages of free spans and of large freed blocks.
void rz_sweep_and_release(void);

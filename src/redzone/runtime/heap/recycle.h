// Moves pages that the heap is done with to where it will grow next. A program that pins all that
// it frees runs through fresh addresses, and would otherwise spend its time in page faults.
// The callers hold rz_spans_lock.
#pragma once

#include "base/base.h"

#define RZ_RECYCLED_CHUNK (2 * RZ_MIB) // what one entry of a page directory covers

// Pages that cannot be moved go back to the kernel.
void rz_recycle_heap(struct rz_range range);
void rz_recycle_shadow_of(struct rz_range range);

// Memory that the heap has yet to use is zero only from here on.
extern uintptr_t rz_recycled_end;

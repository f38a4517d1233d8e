// What the heap holds. Each of these walks all of it, so malloc and free keep no counts.
#pragma once

#include "base/base.h"

struct rz_heap_totals {
  size_t live_blocks, live_bytes;
  size_t quarantined_bytes; // of slots whose blocks are freed, and not yet reusable
  size_t available_bytes;
  size_t decommitted_bytes;
  size_t extent; // the addresses that the heap has ever used
};

struct rz_heap_totals rz_heap_totals(void);
void rz_heap_print_totals(void);

// Print the stacks that hold the most, until they add up to `percent` of all that is live.
void rz_heap_print_profile(size_t percent, size_t most_stacks);

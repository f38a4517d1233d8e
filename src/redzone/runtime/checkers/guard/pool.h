// The slots that sampled blocks live in. Only the pages that a live block touches are accessible.
//
//   | gap | slot: block, slack, closed pages | gap | slot: closed pages, slack, block | gap |
//
// No lock is taken, so all of this is safe in a signal handler and across a fork.
#pragma once

#include "base/base.h"

#define RZ_LARGEST_GUARDED (256 * RZ_KIB)
enum { RZ_MOST_GUARD_FRAMES = 32 };

// An allocation or a free.
struct rz_call_site {
  int thread; // the kernel's number, or 0 for the main thread
  uint32_t depth;
  uintptr_t pcs[RZ_MOST_GUARD_FRAMES];
};

enum rz_guard_state { RZ_UNUSED, RZ_CHANGING, RZ_LIVE, RZ_FREED, RZ_RETIRED };

struct rz_guarded {
  _Atomic enum rz_guard_state state;
  struct rz_range block;
  struct rz_call_site allocation, free;
};

extern struct rz_range rz_pool; // empty until it has been made
extern atomic_int rz_pool_room;

// False if the kernel refuses.
bool rz_pool_init(size_t slots);

// Null if there is no room. `alignment` is a power of two, and at most 4 KiB.
void *rz_pool_allocate(size_t size, size_t alignment, bool is_on_the_right);

// Reports a pointer that is not a live block, and a block whose slack has been written.
void rz_pool_free(uintptr_t address);

// The slot nearest to an address in the pool.
struct rz_guarded *rz_pool_slot_near(uintptr_t address);

// Let the program go on after a fault at `address`. False if it cannot.
bool rz_pool_open(uintptr_t address);

// As in `struct rz_call_site`. The child of a fork must clear what is known.
extern RZ_THREAD_LOCAL int rz_known_tid;
int rz_thread_number(void);

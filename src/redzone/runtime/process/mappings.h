// The memory that the program has mapped for itself and may keep pointers in. It is followed as
// the program asks for it, since malloc cannot ask the kernel: a sandbox may forbid that.
#pragma once

#include "base/base.h"

enum rz_mapping_kind {
  RZ_MAPPING_OTHER,    // code, constants or a shared file, which are not listed
  RZ_MAPPING_RESERVED, // anonymous, and so far never writable
  RZ_MAPPING_PRIVATE,  // anonymous
  RZ_MAPPING_BACKED,   // shared, or a copy of a file: reading it takes memory or the disk's time
};

struct rz_mapping {
  struct rz_range range;
  enum rz_mapping_kind kind;
};

// The lock keeps the list as it is, and listed memory and the stacks of running threads mapped.
// A holder may be stopped by a signal for good, so a thread that waits too long gives the list up.
// False if it has been given up, or no sweep needs it. Otherwise the caller holds the lock.
bool rz_mappings_lock(void);
void rz_mappings_unlock(void);

// A holder that reads listed memory must ask this before each page.
bool rz_mappings_are_given_up(void);
void rz_mappings_give_up(void);

// Wait until the present holder is done.
void rz_mappings_settle(void);
void rz_mappings_forked(void);

// The rest are for a holder.
void rz_mappings_set(struct rz_range range, enum rz_mapping_kind kind);
void rz_mappings_make_writable(struct rz_range range);
enum rz_mapping_kind rz_mapping_kind_at(uintptr_t address);

// Sorted by falling address, as the kernel hands them out.
extern struct rz_mapping *rz_mappings;
extern size_t rz_mapping_count;

// SYS_mmap or SYS_munmap, as libc's `syscall` would make it, and followed.
long rz_mapping_syscall(long number, const long arguments[6]);

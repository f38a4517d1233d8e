// The program's locks, as a record describes them.
#pragma once

#include "process/locks.h"

// Add "locks", the set that rz_held_locks_save gave this number, to the open object. The list may
// be empty.
void rz_record_locks(uint32_t saved);

// Add one lock: where it lies and was made, and where and how it was taken.
void rz_record_lock(const char *key, struct rz_saved_lock lock);

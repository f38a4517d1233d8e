// Functions that the program wants called at each allocation and free. libFuzzer counts with them,
// to know when to look for a leak.
#pragma once

#include "base/base.h"

// There are such functions, or an option is set that the fast paths do not test.
extern bool rz_heap_takes_slow_paths;

void rz_observers_init(void);
void rz_observe_allocation(const void *block, size_t size);

// False if the program wants the block left as it is.
bool rz_observe_free(const void *block);

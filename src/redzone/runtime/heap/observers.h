// Functions that the program wants called at each allocation and free. libFuzzer counts with them,
// to know when to look for a leak.
#pragma once

#include "base/base.h"

// While there are any, the heap takes its slow paths.
extern size_t rz_observer_count;

void rz_observers_init(void);
void rz_observe_allocation(const void *block, size_t size);
void rz_observe_free(const void *block);

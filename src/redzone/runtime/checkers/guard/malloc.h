// The sampler, which picks the allocations that go to the pool.
#pragma once

#include "base/base.h"

extern bool rz_has_started;

void rz_sampling_init(void);

// So that the children of one parent don't all sample the same allocations.
void rz_sampling_restart(void);

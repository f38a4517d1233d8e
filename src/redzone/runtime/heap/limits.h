// The options that limit the process's memory, or profile it as it grows. A thread of ours watches
// the resident size, but only if one of them is set.
#pragma once

#include "base/base.h"

// While soft_rss_limit_mb is exceeded, so that every allocation is to fail.
extern atomic_bool rz_is_over_soft_limit;

// Call once findings can be made.
void rz_limits_start(void);

// For mmap_limit_mb, after the heap may have grown.
void rz_limits_check_heap(void);

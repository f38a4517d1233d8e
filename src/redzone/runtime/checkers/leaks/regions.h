// The memory that the program has named with __lsan_register_root_region. Every mapping is a root
// anyway, so that matters only where the program or an option says that one is not.
// rz_scan_lock guards them.
#pragma once

#include "base/base.h"

extern struct rz_range *rz_root_regions;
extern size_t rz_root_region_count;

// The last few that it has unregistered, and not unmapped since. The rest of the array is empty.
enum { RZ_FORMER_ROOT_REGIONS = 64 };
extern struct rz_range rz_former_root_regions[RZ_FORMER_ROOT_REGIONS];

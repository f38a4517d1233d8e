// Tells the races that only seem so, as the C++ library orders them in code that is not checked.
#pragma once

#include "findings/record.h"

// For the holder of rz_finding_lock.
bool rz_is_ordered_by_library(const struct rz_field *record);

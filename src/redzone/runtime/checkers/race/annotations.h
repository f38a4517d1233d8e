// What the program has said of itself, through <sanitizer/tsan_interface.h> and its older kin.
#pragma once

#include "base/base.h"

// Whether races on this byte have been declared harmless.
bool rz_is_benign(uintptr_t address);

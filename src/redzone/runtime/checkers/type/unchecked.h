// Tells the code whose stores we see from the code whose stores we do not.
#pragma once

#include "base/base.h"

void rz_classify_modules(void);

// A checked library, as it is loaded and unloaded.
void rz_checked_module_add(struct rz_range range);
void rz_checked_module_remove(struct rz_range range);

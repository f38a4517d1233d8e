// Which executables and libraries are checked.
#pragma once

#include "process/modules.h"

extern struct rz_range rz_cxx_library; // empty unless one is loaded

void rz_modules_init(void);
bool rz_is_checked_code(uintptr_t pc);

// Tells the program what object an address belongs to.
#pragma once

#include "base/base.h"

// Returns the object's kind, or null if there is none. Each of the three answers may be left out.
const char *rz_locate(uintptr_t address, char *name, size_t room, uintptr_t *begin, size_t *size);

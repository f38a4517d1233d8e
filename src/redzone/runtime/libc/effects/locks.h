// The effects on the memory of a lock or its kin. One inside a freed object is a common bug that no
// load or store would show.
#pragma once

#include "libc/effects/accesses.h"

#define USES(object) \
  ((object) ? rz_on_sync_used(via, (uintptr_t)(object), sizeof *(object)) : (void)0)
#define RENEWS(object) (WRITES_RESULT(object), rz_on_sync_renewed((uintptr_t)(object)))

// The effects on the memory of a lock or its kin. One inside a freed object is a common bug that no
// load or store would show.
#pragma once

#include "libc/effects/accesses.h"

#define TOUCHES(object, is_taking) \
  ((object) ? rz_on_sync_used(via, (uintptr_t)(object), sizeof *(object), is_taking) : (void)0)
#define USES(object) TOUCHES(object, false)
#define ASKS_FOR(lock) TOUCHES(lock, true)
#define RENEWS(object) (WRITES_RESULT(object), rz_on_sync_renewed((uintptr_t)(object)))

#include "process/contexts.h"

RZ_THREAD_LOCAL uint64_t __redzone_context;
_Atomic uint64_t rz_context_cache[1 << RZ_CONTEXT_CACHE_BITS];

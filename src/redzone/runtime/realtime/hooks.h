// Realtime mode's side of core/mode.h. The program keeps its own allocator.
#pragma once

#include "core/base.h"

#define RZ_MODE_NAME "realtime"
#define RZ_MODE_HAS_HEAP false
#define RZ_MODE_STATUS 43
#define RZ_MODE_VARIABLE "RTSAN_OPTIONS"
#define RZ_MODE_DEFAULTS(what) __rtsan_default_##what
#define RZ_MODE_ON_BLOCKING(name) rz_unsafe_call(name)
#define RZ_MODE_EXCUSE_BLOCKING(begins) ((begins) ? __rtsan_disable() : __rtsan_enable())
#define RZ_MODE_ON_FAULT(info, context) rz_unwinder_faulted()
#define RZ_MODE_ON_ENDING() rz_print_statistics()

struct rz_mode_thread {
  char unused;
};

// How many nonblocking functions this thread has entered and not left. See realtime/regions.h.
RZ_EXPORT extern RZ_THREAD_LOCAL size_t __redzone_nonblocking;

// Returns only if the fault is not the unwinder's.
bool rz_unwinder_faulted(void);

// The thread is calling this library function, which is a finding if it must not block.
void rz_unsafe_call(const char *name);

RZ_EXPORT void __rtsan_disable(void);
RZ_EXPORT void __rtsan_enable(void);

void rz_print_statistics(void);

RZ_INLINE bool rz_mode_surely_valid(uintptr_t begin, size_t size) {
  (void)begin, (void)size;
  return true;
}

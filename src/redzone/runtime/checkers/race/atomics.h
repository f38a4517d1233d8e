// What surrounds an atomic operation. atomics.c has the protocol.
#pragma once

#include "checkers/race/sync.h"

RZ_EXPORT struct rz_stripe *__redzone_atomic_begin(const volatile char *address);

// `frame` is that of the exported function that the program called.
void rz_atomic_end(const void *frame, struct rz_stripe *stripe, uintptr_t address, size_t size,
                   enum rz_atomic operation, int order);

RZ_EXPORT void __redzone_atomic_fence(int order);

// Passing clocks from thread to thread, by the keys of process/keys.h.
#pragma once

#include "process/keys.h"

// It lies above the libraries of an unlimited stack, and of the bottom-up layout.
#define RZ_HISTORY_BASE RZ_NAMED_KEYS_BASE
#define RZ_HISTORY_SIZE ((size_t)1 << 44)

void rz_release(rz_key key);
void rz_acquire(rz_key key);

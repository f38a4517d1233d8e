// The options that change each block. They are applied on the heap's slow paths alone, so the
// defaults cost nothing.
#pragma once

#include "heap/allocate.h"
#include "process/thread.h"

// Call once the options are read.
void rz_tuning_init(void);

void rz_tuning_apply_to_new(const struct rz_thread *thread, void *block, struct rz_request request);
void rz_tuning_apply_to_freed(void *block, size_t size);

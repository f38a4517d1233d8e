// The memory that the leak check must not take for a root: the dead parts of stacks, and what the
// program or the options use_* have ruled out.
#pragma once

#include "process/thread.h"

// Call with no lock held, before each check.
void rz_exclusions_prepare(void);

// Sorted by their starts, and they may overlap. Call it while the other threads are stopped.
const struct rz_range *rz_exclusions_list(const struct rz_stack_top *top, size_t *count);

// Where exactly a thread's own storage lies, for the options that tell it from its stack.
#pragma once

#include "process/thread.h"

// It asks the loader, so call it with no lock held, before the others.
void rz_thread_locals_init(void);

// Its descriptor, and the thread-local variables of the modules that were loaded at the start.
struct rz_range rz_thread_locals_of(const struct rz_thread *thread);

// The loader's table of its other thread-local variables, which are heap blocks.
struct rz_range rz_dtv_of(const struct rz_thread *thread);

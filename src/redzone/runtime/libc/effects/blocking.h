// The effect of a function that may take a time that nothing bounds.
#pragma once

#include "events.h"

// Checked code counts here the functions that the thread is in and that must not block.
RZ_EXPORT extern RZ_THREAD_LOCAL size_t __redzone_nonblocking;

#define BLOCKS (__redzone_nonblocking ? rz_on_blocking_call(via) : (void)0)

// Holds the other threads still, with their registers on their stacks. It needs no ptrace, so it
// works under a debugger. Its callers must take turns.
#pragma once

#include "base/base.h"

// Sets each thread's `stopped_at`. False if some are still at large when its patience ends.
// A thread that has yet to start waits before it runs any of the program.
bool rz_threads_stop(long patience_ms);
bool rz_thread_is_at_large(uint16_t short_id);

// If the program `is_exiting`, threads whose sleep was cut short are left asleep.
void rz_threads_resume(bool is_exiting);

// The red zones of globals, and the way from an address to one.
//
// Each checked object file pads its globals and registers them when it is loaded.
#pragma once

#include "checkers/address/notes.h"
#include "checkers/address/thread.h"
#include "process/thread.h"

extern struct rz_lock rz_globals_lock;

void rz_globals_thread_begin(struct rz_thread *thread);
void rz_globals_thread_end(struct rz_thread *thread);

// The global in whose padding `address` lies, or an empty range at 0.
struct rz_range rz_globals_variable_at(uintptr_t address);

// The last global that starts at or before `address`. It never waits, and so may be out of date.
struct rz_cached_variable rz_globals_variable_before(uintptr_t address);

// Add the global in whose padding `address` lies to the current record. False if there is none.
bool rz_globals_describe(uintptr_t address);

// The end of a program: the leak check, and the status after findings.
#pragma once

#include "heap/scan.h"

// Check for leaks, unless that was done before, and exit if there are any.
void rz_exit_if_leaking(const struct rz_stack_top *top);

// Call before the program can register exit handlers, so that ours runs last.
void rz_exit_init(void);

// A handler for on_exit, to check before the destructors that were registered earlier.
void rz_exit_check_leaks(int status, void *unused);

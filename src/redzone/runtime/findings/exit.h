// The end of a program: its last checks, and the status after findings.
#pragma once

// Call before the program can register exit handlers, so that ours runs last.
void rz_exit_init(void);

// A handler for on_exit, to have the last checks made before the destructors that were registered
// earlier.
void rz_announce_exiting(int status, void *unused);

// After the findings of a last check. It returns if exitcode is 0.
void rz_exit_as_failed(void);

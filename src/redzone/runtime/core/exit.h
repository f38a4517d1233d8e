// The end of a program: the leak check, and the status after findings.
#pragma once

// Call before the program can register exit handlers, so that ours runs last.
void rz_exit_init(void);

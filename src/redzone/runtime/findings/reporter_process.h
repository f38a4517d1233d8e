// Starts and ends the reporter. The program's `wait` never sees it, and no SIGCHLD comes of it.
// It ends by itself when its socket closes, as at exit, exec or SIGKILL.
// Callers hold rz_finding_lock.
#pragma once

#include "base/base.h"

// Returns the socket, or -1. `is_brief` says that rz_reporter_process_end will follow soon.
int rz_reporter_process_start(char **environment, bool is_brief);

// Negative if this process has started none, or the program has closed the descriptor.
int rz_reporter_process_socket(void);

void rz_reporter_process_end(bool by_force);

// For the child of a fork, whose copy of the socket would keep its parent's reporter waiting.
void rz_reporter_process_disown(void);

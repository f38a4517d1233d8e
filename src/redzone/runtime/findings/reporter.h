// Sends the records of findings that count to where they are read. Callers hold rz_finding_lock.
#pragma once

#include "base/base.h"

// Keep the variables that a report needs: the program may change its own later.
void rz_reporter_init(char **environment);

// Returns once the records written so far are out, and clears them. The reporter explains them if
// it can run, and otherwise we do. `is_last` says that the program is about to end.
void rz_reporter_explain(bool is_last);

// The same, with no process started. It is safe in a signal handler.
void rz_reporter_bypass(void);

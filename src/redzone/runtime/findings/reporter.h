// Hands raw records to the reporter, the Python program that symbolizes, suppresses and prints
// them. report/reporter.py describes what passes between the two. Callers hold rz_finding_lock.
#pragma once

#include "base/base.h"

// Keep the variables that the reporter needs: the program may change its own later.
void rz_reporter_init(char **environment);

bool rz_reporter_is_installed(void);

// Returns once the records written so far are out: explained, or raw under a headline that names
// `kind` if the reporter cannot run. The program sees no child and gets no SIGCHLD. `is_last`
// says that the program ends unless they are suppressed.
//
// If any is suppressed, none is printed, and the result lists their numbers, each followed by a
// space. Otherwise it is null.
const char *rz_reporter_explain(const char *kind, bool is_last);

// Print the records raw, with no process started. It is safe in a signal handler.
void rz_reporter_bypass(const char *kind);

// Whether findings wait for the program's end, as they do for SARIF on a stream.
bool rz_reporter_is_holding(void);

// Hands raw records to the reporter, the Python program that symbolizes and prints them.
#pragma once

#include "core/base.h"

// Keep the variables that the reporter needs: the program may change its own later.
void rz_reporter_init(char **environment);

// Returns once the records are on stderr: explained, or raw under a headline that names `kind`
// if the reporter cannot run. The program sees no child and gets no SIGCHLD.
void rz_reporter_explain(const char *kind, struct rz_range records);

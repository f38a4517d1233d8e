// Hands records to the reporter, the Python program that adds source, hints and formats. One serves
// all of a process's findings. report/reporter.py describes what passes between the two.
// Callers hold rz_finding_lock, and have signals blocked.
#pragma once

#include "base/base.h"

// Have the records explained, to `log` unless that is empty. False if they are still ours to print.
bool rz_handover(char **environment, const char *log, bool is_last);

// Whether findings wait for the program's end, as they do for SARIF on a stream.
bool rz_handover_is_holding(void);

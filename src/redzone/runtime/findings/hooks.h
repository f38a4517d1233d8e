// The functions that a program defines or registers in order to hear of its findings.
#pragma once

#include "findings/record.h"

// Gets the text of each report, other than of leaks and UBSan's.
extern void (*rz_report_callback)(const char *report);

// Hands the records that were written so far to the reporter, and clears them. Returns their text
// if any hook wants that, else null. The caller holds rz_finding_lock.
const char *rz_explain_for_hooks(bool is_last);

// With what that returned. The hooks may allocate.
void rz_hooks_run(const char *report, bool is_memory_error);

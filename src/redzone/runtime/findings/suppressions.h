// Decides whether a finding counts. It needs no other process, so the verdict is the same wherever
// the program runs.
#pragma once

#include "findings/record.h"

// Call once the options are read. A bad rule is named at the first finding or, under `redzone run`
// and `exec`, ends the program here.
void rz_suppressions_init(char **environment);

// For whoever may write records.
bool rz_is_suppressed(const struct rz_field *record);

// If print_suppressions is set, those that have matched since the last call.
void rz_suppressions_print_used(void);

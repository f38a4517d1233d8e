// The plain report of a race, or of another misuse of threads, in TSan's layout.
#pragma once

#include "findings/record.h"

// Null for any other finding.
const char *rz_tsans_name_for(const struct rz_field *record);

void rz_plain_thread_finding(const struct rz_field *record);

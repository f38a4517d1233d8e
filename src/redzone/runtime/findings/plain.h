// The report that a program prints by itself, where the reporter cannot run. It has clang's
// wording, which CTest and fuzzing services know.
#pragma once

#include "findings/record.h"

// Write the records to the output, first as text and then raw. For whoever may write records.
void rz_plain_report(const struct rz_field *first);

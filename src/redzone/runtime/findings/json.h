// Writes raw records to the output: one JSON object a line. report/records.py reads them.
#pragma once

#include "findings/record.h"

void rz_json_records(const struct rz_field *first);
void rz_json_string(const char *text);

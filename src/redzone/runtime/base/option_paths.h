// The files that options name. `source` is where an option came from, for messages.
#pragma once

#include "base/options.h"

void rz_add_suppression_file(const char *source, const char *path);

// The text of a file of options. If it cannot be opened, null or else the end of the program.
const char *rz_read_option_file(const char *source, const char *path, bool may_be_missing);

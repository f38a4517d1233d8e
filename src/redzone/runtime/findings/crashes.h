// Turns a crash into a finding. A handler that the program installs replaces ours.
#pragma once

#include "base/base.h"

#include <signal.h>

void rz_crashes_init(void);

// Whether an option keeps the code at `caller` from replacing our handler, or from seeing it.
bool rz_keeps_handler(int number, const void *caller);
bool rz_hides_handler(sighandler_t handler, const void *caller);

// The effect of a function that is not async-signal-safe in glibc: it takes a lock, allocates, or
// leaves shared state half changed. POSIX promises less, but glibc's other functions do no harm.
#pragma once

#include "events.h"

#define AS_UNSAFE rz_on_signal_unsafe_call(via)

// What the program has said of itself, through <sanitizer/tsan_interface.h> and its older kin.
#pragma once

#include "base/real.h"

// These are weak, since some libraries bring their own.
#define RZ_ANNOTATION(name, ...) \
  RZ_REPLACE(void, name, __attribute__((unused)) const char *file, \
             __attribute__((unused)) int line, __VA_ARGS__)

// Whether races on this byte have been declared harmless.
bool rz_is_benign(uintptr_t address);

// What the arguments of printf and scanf read and write, worked out from their formats.
// A conversion that these do not know ends the walk, since the later arguments cannot be found.
#pragma once

#include "base/base.h"

#include <stdarg.h>

// `unit` is the size of the format's characters. Neither function consumes `arguments`.
void rz_check_printf(const char *via, const void *format, size_t unit, va_list arguments);

// After a call that `assigned` this many. Before C99, %as asked for an allocated string.
void rz_check_scanf(const char *via, const void *format, size_t unit, va_list arguments,
                    int assigned, bool is_c99);

// The effects of the printf and scanf families, whose rows have a `format` and then a `list`.
#pragma once

#include "libc/effects/strings.h"
#include "libc/format.h"

#include <errno.h>

#define FORMATS \
  (rz_options.check_printf ? rz_check_printf(via, format, sizeof *format, list) : (void)0)

// Unless all of the stated room is valid, format once without writing to learn the length.
#define FORMATS_INTO(to, limit) \
  FORMATS; \
  if (RZ_FINDS_BAD_ACCESSES && \
      ((limit) > 64 * RZ_KIB || rz_ask_valid_prefix((uintptr_t)(to), limit) < (limit))) \
  WRITES(to, rz_min(rz_formatted_size(format, list), limit))

// Where a write does no damage, its check can wait until the length is known.
#define FORMATTED(to, limit) \
  if ((!RZ_FINDS_BAD_ACCESSES || RZ_FINDS_UNSET_BYTES) && result >= 0) \
  WRITES(to, rz_min(result + 1U, limit))
#define FORMATTED_WIDE(to, limit) \
  WRITES(to, WIDE(result < 0 ? rz_min(limit, rz_wide_length(to, limit) + 1) : result + 1U))

// Only the versions for C99 and later have names that start with an underscore.
#define SCANNED rz_check_scanf(via, format, sizeof *format, list, result, *via == '_')

// With the terminator, or 0 if formatting fails.
size_t rz_formatted_size(const char *format, va_list list);

// Strings, without libc's functions: those are intercepted, and would check our own memory.
#pragma once

#include "base/real.h"
#include "base/system.h"

static inline bool rz_text_equals(const char *a, const char *b) {
  return rz_has_prefix(a, b) && !a[rz_strlen(b)];
}

static inline bool rz_text_ends_with(const char *text, const char *suffix) {
  size_t length = rz_strlen(text);
  return length >= rz_strlen(suffix) && rz_has_prefix(text + length - rz_strlen(suffix), suffix);
}

// Where `part` first stands in `text`, or null.
static inline const char *rz_text_find(const char *text, const char *part) {
  for (; *text; text++)
    if (rz_has_prefix(text, part))
      return text;
  return NULL;
}

// The first `c` in `text`, or else its end.
static inline const char *rz_text_until(const char *text, char c) {
  while (*text && *text != c)
    text++;
  return text;
}

static inline int rz_bytes_compare(const void *a, const void *b, size_t size) {
  for (const unsigned char *x = a, *y = b; size; x++, y++, size--)
    if (*x != *y)
      return *x - *y;
  return 0;
}

// The effects on terminated strings, of char or of wchar_t. Lengths are in characters.
#pragma once

#include "base/arch.h"
#include "libc/effects/accesses.h"

#include <ctype.h>
#include <wchar.h>
#include <wctype.h>

// READS_STRING gives the length, and READS_AT_MOST gives what strnlen would.
#define READS_STRING(text) READS_AT_MOST(text, SIZE_MAX)
#define READS_AT_MOST(text, limit) rz_libc_string(via, text, limit, sizeof *(text))
#define READS_COUNT(text, count) READS(text, (count) * sizeof *(text))

// Under strict_string_checks, a string must be whole even if the function stops early.
#define EXPECTS_STRING(text, limit) \
  (RZ_UNLIKELY(rz_options.strict_string_checks) \
       ? rz_libc_whole_string(via, text, limit, sizeof *(text)) \
       : (void)0)

#define COPIES_STRING(to, from) rz_libc_copy(via, to, from, SIZE_MAX, sizeof *(to), false)
#define COPIES_PADDED(to, from, n) rz_libc_copy(via, to, from, n, sizeof *(to), true)
#define COPIES_TRUNCATED(to, from, room) rz_libc_copy_truncated(via, to, from, room)
#define APPENDS(to, from, n) rz_libc_append(via, to, from, n, sizeof *(to))
#define APPENDS_TRUNCATED(to, from, room) \
  size_t kept = READS_AT_MOST(to, room); \
  COPIES_TRUNCATED((to) + kept, from, (room) - kept)
#define COMPARES(a, b, n, folds) \
  (EXPECTS_STRING(a, n), EXPECTS_STRING(b, n), rz_libc_compare(via, a, b, n, sizeof *(a), folds))

// The function has written a string there, unless its result is 0.
#define FILLED(to) \
  WRITES(to, result ? (rz_libc_length(to, SIZE_MAX, sizeof *(to)) + 1) * sizeof *(to) : 0)
// Its result is the length that it needed, or -1.
#define CONVERTED(to, n) \
  WRITES(to, (to) && result != SIZE_MAX ? rz_min(result + 1, n) * sizeof *(to) : 0)

// A restartable conversion reads from `*from`, which it moves on, or clears at the terminator. With
// nowhere to write, it reads all and moves nothing.
#define RESUMES_FROM(from) \
  WRITES_RESULT(from); \
  __auto_type first = *(from)
#define RESUMED(to, from, limit) \
  if (result != SIZE_MAX) { \
    (to) && *(from) ? READS_COUNT(first, *(from) - first) : (void)READS_AT_MOST(first, limit); \
    WRITES(to, (to) ? (result + !*(from)) * sizeof *(to) : 0); \
  }

// Its result is how many of the `limit` bytes one character took: 0 for a terminator, and -2 if
// they were too few.
#define DECODED(text, limit) \
  READS(text, !(text) ? 0 : (long)result == -2 ? (limit) : (long)result < 0 ? 0 : rz_max(result, 1))

// A search reads up to the end of its match, which is `length` characters long.
#define SEEKS(part) size_t length = READS_STRING(part)
#define FOUND(text, length) \
  (EXPECTS_STRING(text, SIZE_MAX), \
   result ? READS_COUNT(text, result - (text) + (length)) : (void)READS_STRING(text))

// A tokenizer reads from where it goes on up to the end of the token that it returns.
#define GOES_ON_FROM(place) __auto_type rest = (place)
#define TOKENIZED \
  if (rest) \
  result ? (READS_COUNT(rest, result - rest), (void)READS_STRING(result)) : (void)READS_STRING(rest)

// A conversion reads its number and the character that ends it. It is given our own `end`,
// which it leaves alone if it refuses the base, and then it has read nothing.
#define PARSES(text, end) \
  EXPECTS_STRING(text, SIZE_MAX); \
  WRITES_RESULT(end); \
  __auto_type given_end = (end); \
  __typeof__(*(end)) stop = NULL; \
  (end) = &stop
#define PARSED(text) \
  if (stop) \
    READS_COUNT(text, stop - (text) + 1); \
  if (stop && given_end) \
  *given_end = stop

// A fuzzer defines these, to learn what its inputs are compared with.
#define RZ_FUZZER_HOOK(name, ...) \
  extern void __sanitizer_weak_hook_##name(void *caller, __VA_ARGS__) __attribute__((weak))
RZ_FUZZER_HOOK(memcmp, const void *a, const void *b, size_t n, int result);
RZ_FUZZER_HOOK(strncmp, const void *a, const void *b, size_t n, int result);
RZ_FUZZER_HOOK(strncasecmp, const void *a, const void *b, size_t n, int result);
RZ_FUZZER_HOOK(strcmp, const void *a, const void *b, int result);
RZ_FUZZER_HOOK(strcasecmp, const void *a, const void *b, int result);
RZ_FUZZER_HOOK(strstr, const void *a, const void *b, void *result);
RZ_FUZZER_HOOK(strcasestr, const void *a, const void *b, void *result);
RZ_FUZZER_HOOK(memmem, const void *a, size_t n, const void *b, size_t m, void *result);

#define HAS_FUZZER(name) RZ_UNLIKELY(__sanitizer_weak_hook_##name)
#define TELLS_FUZZER(name, text, ...) \
  if (sizeof *(text) == 1 && HAS_FUZZER(name)) \
  __sanitizer_weak_hook_##name(__builtin_return_address(0), text, __VA_ARGS__, result)

// Below, `unit` is the size of a character.

void rz_libc_whole_string(const char *via, const void *text, size_t limit, size_t unit);
size_t rz_wide_length(const void *text, size_t limit);

RZ_INLINE size_t rz_libc_length(const void *text, size_t limit, size_t unit) {
  return unit != 1           ? rz_wide_length(text, limit)
         : limit == SIZE_MAX ? rz_strlen(text)
                             : rz_strnlen(text, limit);
}

RZ_INLINE size_t rz_libc_string(const char *via, const void *text, size_t limit, size_t unit) {
  size_t length = rz_libc_length(text, limit, unit);
  READS(text, (length + (length < limit)) * unit);
  return length;
}

// One that `pads` fills all `limit` characters.
RZ_INLINE void rz_libc_copy(const char *via, void *to, const void *from, size_t limit, size_t unit,
                            bool pads) {
  size_t length = rz_libc_string(via, from, limit, unit);
  size_t read = (length + (length < limit)) * unit;
  WRITES(to, pads ? rz_times(limit, unit) : read);
  APART(to, read, from, read);
}

RZ_INLINE void rz_libc_copy_truncated(const char *via, char *to, const char *from, size_t room) {
  size_t size = rz_min(READS_STRING(from) + 1, room);
  WRITES(to, size);
  APART(to, size, from, size);
}

RZ_INLINE void rz_libc_append(const char *via, void *to, const void *from, size_t limit,
                              size_t unit) {
  size_t kept = rz_libc_string(via, to, SIZE_MAX, unit) * unit;
  size_t length = rz_libc_string(via, from, limit, unit);
  WRITES((char *)to + kept, (length + 1) * unit);
  if (length)
    APART(to, kept + (length + 1) * unit, from, (length + (length < limit)) * unit);
}

RZ_INLINE wint_t rz_libc_character(const void *text, size_t index, size_t unit, bool folds) {
  if (unit == 1)
    return folds ? tolower(((const unsigned char *)text)[index])
                 : ((const unsigned char *)text)[index];
  return folds ? towlower(((const wchar_t *)text)[index]) : (wint_t)((const wchar_t *)text)[index];
}

// A comparison reads only as far as the first difference. Returns how many characters that is.
RZ_INLINE size_t rz_libc_compare(const char *via, const void *a, const void *b, size_t limit,
                                 size_t unit, bool folds) {
  size_t count = unit == 1 ? rz_min(rz_common_prefix(a, b, limit), limit) : 0;
  while (count < limit) {
    wint_t c = rz_libc_character(a, count, unit, folds);
    if (c != rz_libc_character(b, count++, unit, folds) || !c)
      break;
  }
  READS(a, count * unit);
  READS(b, count * unit);
  return count;
}

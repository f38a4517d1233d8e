// Functions on terminated strings, narrow and wide.
#include "libc/libc.h"

#include <ctype.h>
#include <wchar.h>
#include <wctype.h>

// `unit` is the size of a character. A bounded copy fills all `limit` of them.
RZ_INLINE void copy_string(const char *via, void *to, const void *from, size_t limit, size_t unit,
                           bool pads) {
  size_t length = rz_libc_string(via, from, limit, unit);
  size_t read = (length + (length < limit)) * unit;
  WRITES(to, pads ? rz_times(limit, unit) : read);
  APART(to, read, from, read);
}

RZ_INLINE void append_string(const char *via, void *to, const void *from, size_t limit,
                             size_t unit) {
  size_t kept = rz_libc_string(via, to, SIZE_MAX, unit) * unit;
  size_t length = rz_libc_string(via, from, limit, unit);
  WRITES((char *)to + kept, (length + 1) * unit);
  if (length)
    APART(to, kept + (length + 1) * unit, from, (length + (length < limit)) * unit);
}

RZ_INLINE wint_t character_at(const void *text, size_t index, size_t unit, bool folds) {
  if (unit == 1)
    return folds ? tolower(((const unsigned char *)text)[index])
                 : ((const unsigned char *)text)[index];
  return folds ? towlower(((const wchar_t *)text)[index]) : (wint_t)((const wchar_t *)text)[index];
}

// A comparison reads only as far as the first difference. Returns how many characters that is.
RZ_INLINE size_t compare_strings(const char *via, const void *a, const void *b, size_t limit,
                                 size_t unit, bool folds) {
  size_t count = unit == 1 ? rz_min(rz_common_prefix(a, b, limit), limit) : 0;
  while (count < limit) {
    wint_t c = character_at(a, count, unit, folds);
    if (c != character_at(b, count++, unit, folds) || !c)
      break;
  }
  READS(a, count * unit);
  READS(b, count * unit);
  return count;
}

#define COPIES_STRING(to, from) copy_string(via, to, from, SIZE_MAX, sizeof *(to), false)
#define COPIES_PADDED(to, from, n) copy_string(via, to, from, n, sizeof *(to), true)
#define APPENDS(to, from, n) append_string(via, to, from, n, sizeof *(to))
#define COMPARES(a, b, n, folds) compare_strings(via, a, b, n, sizeof *(a), folds)
#define READS_COUNT(text, count) READS(text, (count) * sizeof *(text))

// A search reads up to the end of its match, which is `length` characters long.
#define FOUND(text, length) \
  (result ? READS_COUNT(text, result - (text) + (length)) : (void)READS_STRING(text))

// A tokenizer goes on from `rest`, and reads up to the end of the token that it returns.
#define TOKENIZED(rest) \
  if (rest) \
  result ? (READS_COUNT(rest, result - (rest)), (void)READS_STRING(result)) \
         : (void)READS_STRING(rest)

// clang-format off
// The functions that exist for both kinds of character, by prefix: strcpy and wcscpy, and so on.
#define STRING_FUNCTIONS(C, str, stp) \
  RZ_LIBC_FORTIFIED(C *, str##cpy, (C *to, const C *from), (to, from), COPIES_STRING(to, from)) \
  RZ_LIBC_FORTIFIED(C *, stp##cpy, (C *to, const C *from), (to, from), COPIES_STRING(to, from)) \
  RZ_LIBC_FORTIFIED(C *, str##ncpy, (C *to, const C *from, size_t n), (to, from, n), \
                    COPIES_PADDED(to, from, n)) \
  RZ_LIBC_FORTIFIED(C *, stp##ncpy, (C *to, const C *from, size_t n), (to, from, n), \
                    COPIES_PADDED(to, from, n)) \
  RZ_LIBC_FORTIFIED(C *, str##cat, (C *to, const C *from), (to, from), \
                    APPENDS(to, from, SIZE_MAX)) \
  RZ_LIBC_FORTIFIED(C *, str##ncat, (C *to, const C *from, size_t n), (to, from, n), \
                    APPENDS(to, from, n)) \
  RZ_LIBC(size_t, str##len, (const C *s), (s), BEFORE(), AFTER(READS_COUNT(s, result + 1))) \
  RZ_LIBC(size_t, str##nlen, (const C *s, size_t n), (s, n), \
          BEFORE(), AFTER(READS_COUNT(s, result + (result < n)))) \
  RZ_LIBC(int, str##casecmp, (const C *a, const C *b), (a, b), \
          BEFORE(COMPARES(a, b, SIZE_MAX, true)), AFTER(TELLS_FUZZER(strcasecmp, a, b))) \
  RZ_LIBC(int, str##ncasecmp, (const C *a, const C *b, size_t n), (a, b, n), \
          BEFORE(COMPARES(a, b, n, true)), AFTER(TELLS_FUZZER(strncasecmp, a, b, n))) \
  RZ_LIBC(int, str##coll, (const C *a, const C *b), (a, b), \
          BEFORE(READS_STRING(a), READS_STRING(b)), AFTER()) \
  RZ_LIBC(size_t, str##xfrm, (C *to, const C *from, size_t n), (to, from, n), \
          BEFORE(READS_STRING(from)), AFTER(WRITES(to, rz_min(result + 1, n) * sizeof *to))) \
  RZ_LIBC(C *, str##chr, (const C *s, int c), (s, c), BEFORE(), AFTER(FOUND(s, 1))) \
  RZ_LIBC(C *, str##chrnul, (const C *s, int c), (s, c), BEFORE(), AFTER(FOUND(s, 1))) \
  RZ_LIBC(C *, str##rchr, (const C *s, int c), (s, c), BEFORE(READS_STRING(s)), AFTER()) \
  RZ_LIBC(C *, str##str, (const C *s, const C *part), (s, part), \
          BEFORE(size_t length = READS_STRING(part)), \
          AFTER(FOUND(s, length); TELLS_FUZZER(strstr, s, part))) \
  RZ_LIBC(C *, str##pbrk, (const C *s, const C *set), (s, set), \
          BEFORE(READS_STRING(set)), AFTER(FOUND(s, 1))) \
  RZ_LIBC(size_t, str##spn, (const C *s, const C *set), (s, set), \
          BEFORE(READS_STRING(set)), AFTER(READS_COUNT(s, result + 1))) \
  RZ_LIBC(size_t, str##cspn, (const C *s, const C *set), (s, set), \
          BEFORE(READS_STRING(set)), AFTER(READS_COUNT(s, result + 1))) \
  RZ_LIBC_ALLOCATING(C *, str##dup, (const C *s), (s), BEFORE(READS_STRING(s)), AFTER())

// Having found the first difference, there is no need to ask libc.
#define DIFFERENCE(a, b, n) \
  size_t count = COMPARES(a, b, n, false); \
  int result = count ? (unsigned char)(a)[count - 1] - (unsigned char)(b)[count - 1] : 0

RZ_REPLACE(int, strcmp, const char *a, const char *b) {
  RZ_LIBC_ENTER(strcmp);
  DIFFERENCE(a, b, SIZE_MAX);
  TELLS_FUZZER(strcmp, a, b);
  return result;
}

RZ_REPLACE(int, strncmp, const char *a, const char *b, size_t n) {
  RZ_LIBC_ENTER(strncmp);
  DIFFERENCE(a, b, n);
  TELLS_FUZZER(strncmp, a, b, n);
  return result;
}

RZ_LIBC(int, wcscmp, (const wchar_t *a, const wchar_t *b), (a, b),
        BEFORE(COMPARES(a, b, SIZE_MAX, false)), AFTER())
RZ_LIBC(int, wcsncmp, (const wchar_t *a, const wchar_t *b, size_t n), (a, b, n),
        BEFORE(COMPARES(a, b, n, false)), AFTER())

STRING_FUNCTIONS(char, str, stp)
STRING_FUNCTIONS(wchar_t, wcs, wcp)

RZ_LIBC_ALLOCATING(char *, strndup, (const char *s, size_t n), (s, n),
                   BEFORE(READS_AT_MOST(s, n)), AFTER())
RZ_LIBC(char *, index, (const char *s, int c), (s, c), BEFORE(), AFTER(FOUND(s, 1)))
RZ_LIBC(char *, rindex, (const char *s, int c), (s, c), BEFORE(READS_STRING(s)), AFTER())
RZ_LIBC(char *, strcasestr, (const char *s, const char *part), (s, part),
        BEFORE(size_t length = READS_STRING(part)),
        AFTER(FOUND(s, length); TELLS_FUZZER(strcasestr, s, part)))

// Where strtok will go on is libc's secret, so a later call is checked from its token on.
RZ_LIBC(char *, strtok, (char *s, const char *set), (s, set),
        BEFORE(READS_STRING(set)), AFTER(char *rest = s ? s : result; TOKENIZED(rest)))
RZ_LIBC(char *, strtok_r, (char *s, const char *set, char **next), (s, set, next),
        BEFORE(READS_STRING(set); WRITES_RESULT(next); char *rest = s ? s : *next),
        AFTER(TOKENIZED(rest)))
RZ_LIBC(wchar_t *, wcstok, (wchar_t *s, const wchar_t *set, wchar_t **next), (s, set, next),
        BEFORE(READS_STRING(set); WRITES_RESULT(next); wchar_t *rest = s ? s : *next),
        AFTER(TOKENIZED(rest)))
RZ_LIBC(char *, strsep, (char **next, const char *set), (next, set),
        BEFORE(READS_STRING(set); WRITES_RESULT(next); char *rest = *next), AFTER(TOKENIZED(rest)))

// A conversion reads its number and the character that ends it.
#define CONVERSION(type, name, C, ...) \
  RZ_INTERCEPT(type, name, const C *s, C **end __VA_OPT__(, int __VA_ARGS__)) { \
    RZ_LIBC_ENTER(name); \
    WRITES_RESULT(end); \
    C *stop = (C *)s; \
    type result = RZ_REAL(name)(s, &stop __VA_OPT__(, __VA_ARGS__)); \
    READS_COUNT(s, stop - s + 1); \
    if (end) \
      *end = stop; \
    return result; \
  }

#define INTEGER_CONVERSIONS(C, prefix) \
  CONVERSION(long, prefix##tol, C, base) \
  CONVERSION(long long, prefix##toll, C, base) \
  CONVERSION(unsigned long, prefix##toul, C, base) \
  CONVERSION(unsigned long long, prefix##toull, C, base) \
  CONVERSION(intmax_t, prefix##toimax, C, base) \
  CONVERSION(uintmax_t, prefix##toumax, C, base)

INTEGER_CONVERSIONS(char, str)
INTEGER_CONVERSIONS(wchar_t, wcs)
#if __GLIBC_PREREQ(2, 38)
INTEGER_CONVERSIONS(char, __isoc23_str)
INTEGER_CONVERSIONS(wchar_t, __isoc23_wcs)
#endif
CONVERSION(float, strtof, char)
CONVERSION(double, strtod, char)
CONVERSION(long double, strtold, char)
CONVERSION(double, wcstod, wchar_t)
RZ_REPLACE(int, atoi, const char *s) { return (int)rz_own_strtol(s, NULL, 10); }
RZ_REPLACE(long, atol, const char *s) { return rz_own_strtol(s, NULL, 10); }
RZ_REPLACE(long long, atoll, const char *s) { return rz_own_strtoll(s, NULL, 10); }
RZ_REPLACE(double, atof, const char *s) { return rz_own_strtod(s, NULL); }

#define CONVERTED(to, n) \
  if ((to) && result != SIZE_MAX) WRITES(to, rz_min(result + 1, n) * sizeof *(to))
RZ_LIBC(size_t, mbstowcs, (wchar_t *to, const char *from, size_t n), (to, from, n),
        BEFORE(READS_AT_MOST(from, to ? n : SIZE_MAX)), AFTER(CONVERTED(to, n)))
RZ_LIBC(size_t, wcstombs, (char *to, const wchar_t *from, size_t n), (to, from, n),
        BEFORE(READS_AT_MOST(from, to ? rz_min(n, 1) : SIZE_MAX)), AFTER(CONVERTED(to, n)))
// clang-format on

// Older glibc lacks strlcpy and strlcat, and defining them would mislead configure scripts. The
// pass calls these before each call of them instead, whichever library has them.
RZ_EXPORT void __redzone_before_strlcpy(char *to, const char *from, size_t room) {
  RZ_LIBC_ENTER(strlcpy);
  size_t size = rz_min(READS_STRING(from) + 1, room);
  WRITES(to, size);
  APART(to, size, from, size);
}

RZ_EXPORT void __redzone_before_strlcat(char *to, const char *from, size_t room) {
  RZ_LIBC_ENTER(strlcat);
  size_t kept = READS_AT_MOST(to, room);
  size_t size = rz_min(READS_STRING(from) + 1, room - kept);
  WRITES(to + kept, size);
  APART(to + kept, size, from, size);
}

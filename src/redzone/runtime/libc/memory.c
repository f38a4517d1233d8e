// Functions on counted bytes.
#include "libc/libc.h"

#include <wchar.h>

#define MOVES(to, from, size) (READS(from, size), WRITES(to, size))

// Compilers copy a struct onto itself with memcpy, so that much overlap is allowed.
#define COPIES(to, from, size) \
  (MOVES(to, from, size), (const void *)(to) != (from) ? APART(to, size, from, size) : (void)0)

// A search reads only as far as its match.
#define SEARCHED(begin, size) \
  READS(begin, result \
                   ? (size_t)((const char *)(result) - (const char *)(begin)) + sizeof *(result) \
                   : (size))

#define VALID(begin, size) rz_mode_surely_valid((uintptr_t)(begin), size)
#define FAR_APART(a, b, size) ((uintptr_t)(a) - (uintptr_t)(b) + (size) >= 2 * (size))
#define WIDE(count) rz_times(count, sizeof(wchar_t))

typedef int comparison(const void *a, const void *b);
typedef int comparison_with(const void *a, const void *b, void *argument);

// clang-format off
#define HOT_FORTIFIED(type, name, parameters, arguments, is_surely_valid, before) \
  RZ_LIBC_HOT(type, name, parameters, arguments, is_surely_valid, BEFORE(before), AFTER()) \
  RZ_LIBC_CHK(type, name, parameters, arguments, BEFORE(before))

HOT_FORTIFIED(void *, memcpy, (void *to, const void *from, size_t n), (to, from, n),
              VALID(to, n) && VALID(from, n) && FAR_APART(to, from, n), COPIES(to, from, n))
HOT_FORTIFIED(void *, memmove, (void *to, const void *from, size_t n), (to, from, n),
              VALID(to, n) && VALID(from, n), MOVES(to, from, n))
HOT_FORTIFIED(void *, memset, (void *to, int byte, size_t n), (to, byte, n),
              VALID(to, n), WRITES(to, n))
RZ_LIBC_FORTIFIED(void *, mempcpy, (void *to, const void *from, size_t n), (to, from, n),
                  COPIES(to, from, n))
RZ_LIBC_VOID(bcopy, (const void *from, void *to, size_t n), (from, to, n), MOVES(to, from, n))
RZ_LIBC_VOID(bzero, (void *to, size_t n), (to, n), WRITES(to, n))
RZ_LIBC_VOID(explicit_bzero, (void *to, size_t n), (to, n), WRITES(to, n))
RZ_LIBC_VOID(__explicit_bzero_chk, (void *to, size_t n, size_t room), (to, n, room), WRITES(to, n))

#define COMPARISON(name) \
  RZ_LIBC_HOT(int, name, (const char *a, const char *b, size_t n), (a, b, n), \
              VALID(a, n) && VALID(b, n) && !__sanitizer_weak_hook_memcmp, \
              BEFORE(READS(a, n), READS(b, n)), AFTER(TELLS_FUZZER(memcmp, a, b, n)))
COMPARISON(memcmp)
COMPARISON(bcmp)
RZ_LIBC(char *, memchr, (const void *in, int byte, size_t n), (in, byte, n),
        BEFORE(), AFTER(SEARCHED(in, n)))
RZ_LIBC(char *, rawmemchr, (const void *in, int byte), (in, byte), BEFORE(), AFTER(SEARCHED(in, 0)))
RZ_LIBC(void *, memrchr, (const void *in, int byte, size_t n), (in, byte, n),
        BEFORE(READS(in, n)), AFTER())
RZ_LIBC(void *, memmem, (const char *in, size_t n, const void *part, size_t m), (in, n, part, m),
        BEFORE(READS(in, n), READS(part, m)), AFTER(TELLS_FUZZER(memmem, in, n, part, m)))
RZ_LIBC(void *, memccpy, (void *to, const char *from, int byte, size_t n), (to, from, byte, n),
        BEFORE(const char *last = RZ_REAL(memchr)(from, byte, n);
               size_t copied = last ? (size_t)(last - from) + 1 : n;
               COPIES(to, from, copied)), AFTER())

RZ_LIBC_FORTIFIED(wchar_t *, wmemcpy, (wchar_t *to, const wchar_t *from, size_t n), (to, from, n),
                  COPIES(to, from, WIDE(n)))
RZ_LIBC_FORTIFIED(wchar_t *, wmempcpy, (wchar_t *to, const wchar_t *from, size_t n), (to, from, n),
                  COPIES(to, from, WIDE(n)))
RZ_LIBC_FORTIFIED(wchar_t *, wmemmove, (wchar_t *to, const wchar_t *from, size_t n), (to, from, n),
                  MOVES(to, from, WIDE(n)))
RZ_LIBC_FORTIFIED(wchar_t *, wmemset, (wchar_t *to, wchar_t c, size_t n), (to, c, n),
                  WRITES(to, WIDE(n)))
RZ_LIBC(int, wmemcmp, (const wchar_t *a, const wchar_t *b, size_t n), (a, b, n),
        BEFORE(READS(a, WIDE(n)), READS(b, WIDE(n))), AFTER())
RZ_LIBC(wchar_t *, wmemchr, (const wchar_t *in, wchar_t c, size_t n), (in, c, n),
        BEFORE(), AFTER(SEARCHED(in, WIDE(n))))

RZ_LIBC_VOID(qsort, (void *items, size_t n, size_t size, comparison *compare),
             (items, n, size, compare), WRITES(items, rz_times(n, size)))
RZ_LIBC_VOID(qsort_r, (void *items, size_t n, size_t size, comparison_with *compare, void *argument),
             (items, n, size, compare, argument), WRITES(items, rz_times(n, size)))
// clang-format on

// The table of libc functions. Each row says once what the function reads, writes and orders, and
// the mode in use decides what to make of that:
//
//   RZ_LIBC(size_t, fread, (void *to, size_t size, size_t count, FILE *file), (to, size, count,
//   file),
//           BEFORE(), AFTER(WRITES(to, result * size)))
//
// An effect goes BEFORE the call whenever its extent is known by then, so that the report comes
// before the damage.
#pragma once

#include "core/mode.h"
#include "core/real.h"
#include "core/start.h"
#include "core/thread.h"

#define BEFORE(...) __VA_ARGS__
#define AFTER(...) __VA_ARGS__

#define RZ_LIBC_ENTER(name) \
  __attribute__((unused)) const char *via = #name; \
  rz_ensure_ready()

#define RZ_LIBC(type, name, parameters, arguments, before, after) \
  RZ_INTERCEPT(type, name, RZ_UNPACK parameters) { \
    RZ_LIBC_ENTER(name); \
    before; \
    type result = RZ_REAL(name) arguments; \
    after; \
    return result; \
  }

// The same for a function that allocates what it gives the program.
#define RZ_LIBC_ALLOCATING(type, name, parameters, arguments, before, after) \
  RZ_INTERCEPT(type, name, RZ_UNPACK parameters) { \
    RZ_LIBC_ENTER(name); \
    before; \
    type result = RZ_ALLOCATING(RZ_REAL(name) arguments); \
    after; \
    return result; \
  }

#define RZ_LIBC_VOID(name, parameters, arguments, before) \
  RZ_INTERCEPT(void, name, RZ_UNPACK parameters) { \
    RZ_LIBC_ENTER(name); \
    before; \
    RZ_REAL(name) arguments; \
  }

// A function's _FORTIFY_SOURCE form, which takes the destination's size last.
#define RZ_LIBC_CHK(type, name, parameters, arguments, before) \
  RZ_INTERCEPT(type, __##name##_chk, RZ_UNPACK parameters, size_t room) { \
    RZ_LIBC_ENTER(name); \
    before; \
    return RZ_REAL(__##name##_chk)(RZ_UNPACK arguments, room); \
  }

#define RZ_LIBC_FORTIFIED(type, name, parameters, arguments, before) \
  RZ_LIBC(type, name, parameters, arguments, BEFORE(before), AFTER()) \
  RZ_LIBC_CHK(type, name, parameters, arguments, BEFORE(before))

// For the hottest functions. While `is_surely_valid`, they cost a test and a jump.
#define RZ_LIBC_HOT(type, name, parameters, arguments, is_surely_valid, before, after) \
  static type checked_##name parameters; \
  RZ_INTERCEPT(type, name, RZ_UNPACK parameters) { \
    if (RZ_LIKELY(rz_ready && (is_surely_valid))) \
      return RZ_REAL(name) arguments; \
    __attribute__((musttail)) return checked_##name arguments; \
  } \
  static RZ_NOINLINE type checked_##name parameters { \
    RZ_LIBC_ENTER(name); \
    before; \
    type result = RZ_REAL(name) arguments; \
    after; \
    return result; \
  }

// Sizes are in bytes.
#define READS(begin, size) rz_libc_access(via, begin, size, false)
#define WRITES(begin, size) rz_libc_access(via, begin, size, true)
#define APART(a, a_size, b, b_size) \
  rz_libc_apart(via, (uintptr_t)(a), a_size, (uintptr_t)(b), b_size)

// For char or wchar_t strings. READS_STRING gives the length, and READS_AT_MOST gives what strnlen
// would.
#define READS_STRING(text) READS_AT_MOST(text, SIZE_MAX)
#define READS_AT_MOST(text, limit) rz_libc_string(via, text, limit, sizeof *(text))
#define READS_PATH(path) ((void)((path) && READS_STRING(path)))
#define WRITES_RESULT(pointer) ((pointer) ? WRITES(pointer, sizeof *(pointer)) : (void)0)

// What came before a release of an object, or a key, happens before what follows a later acquire.
#define RELEASES(object) RZ_ORDERING(rz_release((rz_key)(object)))
#define ACQUIRES(object) RZ_ORDERING(rz_acquire((rz_key)(object)))

// A signal would end the call with EINTR, at least on a socket that has a timeout.
#define SLEEPS RZ_MODE_WHILE_ASLEEP

// A fuzzer defines these, to learn what its inputs are compared with.
extern void __sanitizer_weak_hook_memcmp(void *caller, const void *a, const void *b, size_t n,
                                         int result) __attribute__((weak));
extern void __sanitizer_weak_hook_strncmp(void *caller, const void *a, const void *b, size_t n,
                                          int result) __attribute__((weak));
extern void __sanitizer_weak_hook_strncasecmp(void *caller, const void *a, const void *b, size_t n,
                                              int result) __attribute__((weak));
extern void __sanitizer_weak_hook_strcmp(void *caller, const void *a, const void *b, int result)
    __attribute__((weak));
extern void __sanitizer_weak_hook_strcasecmp(void *caller, const void *a, const void *b, int result)
    __attribute__((weak));
extern void __sanitizer_weak_hook_strstr(void *caller, const void *a, const void *b, void *result)
    __attribute__((weak));
extern void __sanitizer_weak_hook_strcasestr(void *caller, const void *a, const void *b,
                                             void *result) __attribute__((weak));
extern void __sanitizer_weak_hook_memmem(void *caller, const void *a, size_t n, const void *b,
                                         size_t m, void *result) __attribute__((weak));

#define TELLS_FUZZER(name, text, ...) \
  if (sizeof *(text) == 1 && RZ_UNLIKELY(__sanitizer_weak_hook_##name)) \
  __sanitizer_weak_hook_##name(__builtin_return_address(0), text, __VA_ARGS__, result)

RZ_INLINE void rz_libc_access(const char *via, const void *begin, size_t size, bool is_write) {
  if (size && RZ_UNLIKELY(!rz_mode_surely_valid((uintptr_t)begin, size)))
    rz_mode_check(via, (uintptr_t)begin, size, is_write);
}

void rz_libc_report_overlap(const char *via, struct rz_range a, struct rz_range b);

RZ_INLINE void rz_libc_apart(const char *via, uintptr_t a, size_t a_size, uintptr_t b,
                             size_t b_size) {
  if (RZ_MODE_FINDS_MEMORY_ERRORS && RZ_UNLIKELY(b - a < a_size || a - b < b_size) && a_size &&
      b_size)
    rz_libc_report_overlap(via, (struct rz_range){a, a + a_size}, (struct rz_range){b, b + b_size});
}

size_t rz_wide_length(const void *text, size_t limit);

RZ_INLINE size_t rz_libc_string(const char *via, const void *text, size_t limit, size_t unit) {
  size_t length = unit != 1           ? rz_wide_length(text, limit)
                  : limit == SIZE_MAX ? rz_strlen(text)
                                      : rz_strnlen(text, limit);
  rz_libc_access(via, text, (length + (length < limit)) * unit, false);
  return length;
}

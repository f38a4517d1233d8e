// The effects by which a row says what a function reads and writes. Sizes are in bytes.
#pragma once

#include "base/options.h"
#include "base/real.h"
#include "events.h"

// The function acts on all that it READS. It may only copy, or pass over, what it PEEKS at.
#define READS(begin, size) rz_libc_read(via, begin, size)
#define PEEKS(begin, size) rz_libc_access(via, begin, size, false)
#define WRITES(begin, size) rz_libc_write(via, begin, size)
#define WRITES_RESULT(pointer) ((pointer) ? WRITES(pointer, sizeof *(pointer)) : (void)0)
#define MOVES(to, from, size) \
  (PEEKS(from, size), rz_libc_access(via, to, size, true), \
   rz_on_bytes_copied((uintptr_t)(to), (uintptr_t)(from), size))
#define APART(a, a_size, b, b_size) \
  rz_libc_apart(via, (uintptr_t)(a), a_size, (uintptr_t)(b), b_size)

// Compilers copy a struct onto itself with memcpy, so that much overlap is allowed.
#define COPIES(to, from, size) \
  (MOVES(to, from, size), (const void *)(to) != (from) ? APART(to, size, from, size) : (void)0)
#define COPIES_UP_TO(to, from, byte, limit) \
  const char *last = RZ_REAL(memchr)(from, byte, limit); \
  size_t copied = last ? (size_t)(last - (from)) + 1 : (limit); \
  COPIES(to, from, copied)

// The function may read all of both, though it need not go past the first difference.
#define COMPARES_BYTES(a, b, size) \
  size_t compared = rz_options.strict_memcmp ? (size) : rz_bytes_compared(a, b, size); \
  PEEKS(a, compared); \
  PEEKS(b, compared); \
  if (rz_ask_may_be_unset((uintptr_t)(a), size) || rz_ask_may_be_unset((uintptr_t)(b), size)) { \
    compared = rz_bytes_compared(a, b, size); \
    rz_on_bytes_used(via, (uintptr_t)(a), compared); \
    rz_on_bytes_used(via, (uintptr_t)(b), compared); \
  }
size_t rz_bytes_compared(const char *a, const char *b, size_t size);

// A search reads only as far as its match.
#define SEARCHED(begin, size) \
  READS(begin, result \
                   ? (size_t)((const char *)(result) - (const char *)(begin)) + sizeof *(result) \
                   : (size))

// glibc ends the program when told of more room than there is. We explain why first.
#define CLAIMS(to, size, room) WRITES(to, (size) > (room) ? (size) : 0)

// The kernel answers a wild pointer with EFAULT, so this check must not fault on one.
#define SENDS(from, size) \
  (rz_libc_announce(via, (uintptr_t)(from), size, false), \
   rz_on_bytes_used(via, (uintptr_t)(from), size))
#define RECEIVED(to, size) WRITES(to, result > 0 ? rz_min(result, size) : 0)

// Unlike a write that may do damage, it cannot race: the thread has only just been joined.
#define RETURNED(to) \
  ((RZ_FINDS_BAD_ACCESSES || RZ_FINDS_UNSET_BYTES) && result == 0 ? WRITES_RESULT(to) : (void)0)

// For the conditions of QUICK, and the sizes of wide characters.
#define VALID(begin, size) \
  (rz_ask_can_skip_access((uintptr_t)(begin), size) && \
   !rz_ask_may_be_unset((uintptr_t)(begin), size))
#define FAR_APART(a, b, size) ((uintptr_t)(a) - (uintptr_t)(b) + (size) >= 2 * (size))
#define WIDE(count) rz_times(count, sizeof(wchar_t))

#define RZ_FINDS_BAD_ACCESSES RZ_IS_HEARD(rz_ask_valid_prefix)
#define RZ_FINDS_UNSET_BYTES RZ_IS_HEARD(rz_on_bytes_used)

// Whether an option has turned off the checks of any function, and those of this one.
extern bool rz_libc_has_exemptions;
bool rz_libc_is_exempt(const char *via);

RZ_INLINE void rz_libc_announce(const char *via, uintptr_t begin, size_t size, bool is_write) {
  if (RZ_LIKELY(!rz_libc_has_exemptions) || !rz_libc_is_exempt(via))
    rz_on_access(via, begin, size, is_write);
}

RZ_INLINE void rz_libc_access(const char *via, const void *begin, size_t size, bool is_write) {
  if (size && RZ_UNLIKELY(!rz_ask_can_skip_access((uintptr_t)begin, size)))
    rz_libc_announce(via, (uintptr_t)begin, size, is_write);
}

RZ_INLINE void rz_libc_read(const char *via, const void *begin, size_t size) {
  rz_libc_access(via, begin, size, false);
  rz_on_bytes_used(via, (uintptr_t)begin, size);
}

RZ_INLINE void rz_libc_write(const char *via, const void *begin, size_t size) {
  rz_libc_access(via, begin, size, true);
  rz_on_bytes_set((uintptr_t)begin, size);
}

void rz_libc_report_overlap(const char *via, struct rz_range a, struct rz_range b);

RZ_INLINE void rz_libc_apart(const char *via, uintptr_t a, size_t a_size, uintptr_t b,
                             size_t b_size) {
  if (RZ_FINDS_BAD_ACCESSES && RZ_UNLIKELY(b - a < a_size || a - b < b_size) && a_size && b_size)
    rz_libc_report_overlap(via, (struct rz_range){a, a + a_size}, (struct rz_range){b, b + b_size});
}

// Types, attributes and address arithmetic that the whole runtime uses.
// Every range is half open: `begin` is inside it and `end` is not.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The build makes every other symbol local, so no name of ours can clash with the program's.
#define RZ_EXPORT __attribute__((visibility("default")))
#define RZ_INLINE static inline __attribute__((always_inline))
#define RZ_ALWAYS_INLINE __attribute__((always_inline)) // into other files of the one unit
#define RZ_NOINLINE __attribute__((noinline))
#define RZ_COLD __attribute__((noinline, cold))
// A rare path that saves whatever registers it uses, so that its callers need not.
#define RZ_PRESERVE_ALL __attribute__((noinline, preserve_all))
#define RZ_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define RZ_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define RZ_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define RZ_UNPACK(...) __VA_ARGS__
#define RZ_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define RZ_LOAD(variable) atomic_load_explicit(&(variable), memory_order_acquire)
#define RZ_STORE(variable, value) atomic_store_explicit(&(variable), value, memory_order_release)

#define RZ_KIB ((size_t)1 << 10)
#define RZ_MIB ((size_t)1 << 20)
#define RZ_GIB ((size_t)1 << 30)

struct rz_range {
  uintptr_t begin, end;
};

RZ_INLINE bool rz_range_has(struct rz_range range, uintptr_t address) {
  return address - range.begin < range.end - range.begin;
}

RZ_INLINE uintptr_t rz_align_down(uintptr_t value, uintptr_t unit) { return value & -unit; }
RZ_INLINE uintptr_t rz_align_up(uintptr_t value, uintptr_t unit) {
  return (value + unit - 1) & -unit;
}
RZ_INLINE size_t rz_min(size_t a, size_t b) { return a < b ? a : b; }
RZ_INLINE size_t rz_max(size_t a, size_t b) { return a > b ? a : b; }
RZ_INLINE unsigned rz_log2(size_t value) { return 63 - __builtin_clzl(value); }
RZ_INLINE bool rz_is_power_of_two(size_t value) { return value && !(value & (value - 1)); }

// How far `address` lies outside `range`. The first byte on either side counts as 1.
RZ_INLINE size_t rz_range_distance(struct rz_range range, uintptr_t address) {
  if (address < range.begin)
    return range.begin - address;
  return address < range.end ? 0 : address - range.end + 1;
}

// A product that does not fit is as impossible as the largest size.
RZ_INLINE size_t rz_times(size_t count, size_t size) {
  size_t product;
  return __builtin_mul_overflow(count, size, &product) ? SIZE_MAX : product;
}

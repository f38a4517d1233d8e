// The accesses and atomic operations of TSan's interface, which a program calls by hand where it
// wants one checked that the pass cannot see.
#include "base/real.h"
#include "checkers/race/access.h"
#include "checkers/race/atomics.h"

// It happens at `pc` or, if that is 0, where the exported function was called.
RZ_INLINE void announce_access(uintptr_t pc, uintptr_t begin, size_t size, bool is_write) {
  RZ_WITH_STATE (self) {
    struct rz_access access = {{begin, begin + size},
                               is_write,
                               {.pc = pc, .size = size <= 16 ? size : 0},
                               .frame = __builtin_frame_address(0)};
    if (size)
      rz_access_record(self, &access);
  }
}

#define SIZED_ACCESS(verb, size, is_write) \
  RZ_EXPORT void __tsan_##verb##size(uintptr_t at) { announce_access(0, at, size, is_write); } \
  RZ_EXPORT void __tsan_##verb##size##_pc(uintptr_t at, uintptr_t pc) { \
    announce_access(pc, at, size, is_write); \
  }
#define WIDE_ACCESS(verb, size, is_write) \
  SIZED_ACCESS(verb, size, is_write) \
  RZ_EXPORT void __tsan_unaligned_##verb##size(uintptr_t at) { \
    announce_access(0, at, size, is_write); \
  }
#define ACCESSES(verb, is_write) \
  SIZED_ACCESS(verb, 1, is_write) \
  WIDE_ACCESS(verb, 2, is_write) \
  WIDE_ACCESS(verb, 4, is_write) \
  WIDE_ACCESS(verb, 8, is_write) \
  WIDE_ACCESS(verb, 16, is_write) \
  RZ_EXPORT void __tsan_##verb##_range(uintptr_t begin, size_t size) { \
    announce_access(0, begin, size, is_write); \
  } \
  RZ_EXPORT void __tsan_##verb##_range_pc(uintptr_t begin, size_t size, uintptr_t pc) { \
    announce_access(pc, begin, size, is_write); \
  }

ACCESSES(read, false)
ACCESSES(write, true)

RZ_EXPORT void __tsan_vptr_read(void **vptr) {
  announce_access(0, (uintptr_t)vptr, sizeof *vptr, false);
}

// A destructor stores the pointer that is already there, which no other thread can notice.
RZ_EXPORT void __tsan_vptr_update(void **vptr, void *value) {
  if (*vptr != value)
    announce_access(0, (uintptr_t)vptr, sizeof *vptr, true);
}

RZ_EXPORT void *__tsan_memmove(void *to, const void *from, size_t size) {
  announce_access(0, (uintptr_t)from, size, false);
  announce_access(0, (uintptr_t)to, size, true);
  return rz_memmove(to, from, size);
}

RZ_EXPORT void *__tsan_memcpy(void *to, const void *from, size_t size)
    __attribute__((alias("__tsan_memmove")));

RZ_EXPORT void *__tsan_memset(void *to, int byte, size_t size) {
  announce_access(0, (uintptr_t)to, size, true);
  return rz_memset(to, byte, size);
}

// Stacks are walked by frame pointer, so there is no shadow stack to keep.
RZ_EXPORT void __tsan_func_entry(void) {}
RZ_EXPORT void __tsan_func_exit(void) {}

// The processor makes each operation sequentially consistent. Only the clocks follow `order`.
typedef unsigned __int128 uint128_t;
#define ATOMIC_FUNCTION RZ_EXPORT __attribute__((target("cx16")))
#define ATOMIC_BEGIN(at) struct rz_stripe *stripe = __redzone_atomic_begin((const char *)(at))
#define ATOMIC_END(at, operation, order) \
  rz_atomic_end(__builtin_frame_address(0), stripe, (uintptr_t)(at), sizeof *(at), operation, order)

#define ATOMIC_UPDATE(bits, name, operation, result) \
  ATOMIC_FUNCTION uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t *at, \
                                                              uint##bits##_t value, int order) { \
    ATOMIC_BEGIN(at); \
    uint##bits##_t old = __atomic_load_n(at, __ATOMIC_RELAXED); \
    while (!__atomic_compare_exchange_n(at, &old, result, true, __ATOMIC_SEQ_CST, \
                                        __ATOMIC_RELAXED)) { \
    } \
    ATOMIC_END(at, operation, order); \
    return old; \
  }

// `expected` points to the value to compare with, and gets the one that was found.
#define COMPARE_EXCHANGE(expected) \
  ATOMIC_BEGIN(at); \
  bool is_equal = \
      __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
  ATOMIC_END(at, is_equal ? RZ_ATOMIC_UPDATES : RZ_ATOMIC_READS, is_equal ? order : failure_order)

#define ATOMIC_COMPARISON(bits, strength) \
  ATOMIC_FUNCTION int __tsan_atomic##bits##_compare_exchange_##strength( \
      uint##bits##_t *at, uint##bits##_t *expected, uint##bits##_t value, int order, \
      int failure_order) { \
    COMPARE_EXCHANGE(expected); \
    return is_equal; \
  }

#define ATOMICS(bits) \
  ATOMIC_FUNCTION uint##bits##_t __tsan_atomic##bits##_load(uint##bits##_t *at, int order) { \
    ATOMIC_BEGIN(at); \
    uint##bits##_t value = __atomic_load_n(at, __ATOMIC_SEQ_CST); \
    ATOMIC_END(at, RZ_ATOMIC_READS, order); \
    return value; \
  } \
  ATOMIC_FUNCTION uint##bits##_t __tsan_atomic##bits##_compare_exchange_val( \
      uint##bits##_t *at, uint##bits##_t expected, uint##bits##_t value, int order, \
      int failure_order) { \
    COMPARE_EXCHANGE(&expected); \
    return expected; \
  } \
  ATOMIC_COMPARISON(bits, strong) \
  ATOMIC_COMPARISON(bits, weak) \
  ATOMIC_UPDATE(bits, store, RZ_ATOMIC_WRITES, value) \
  ATOMIC_UPDATE(bits, exchange, RZ_ATOMIC_UPDATES, value) \
  ATOMIC_UPDATE(bits, fetch_add, RZ_ATOMIC_UPDATES, old + value) \
  ATOMIC_UPDATE(bits, fetch_sub, RZ_ATOMIC_UPDATES, old - value) \
  ATOMIC_UPDATE(bits, fetch_and, RZ_ATOMIC_UPDATES, (old & value)) \
  ATOMIC_UPDATE(bits, fetch_or, RZ_ATOMIC_UPDATES, old | value) \
  ATOMIC_UPDATE(bits, fetch_xor, RZ_ATOMIC_UPDATES, old ^ value) \
  ATOMIC_UPDATE(bits, fetch_nand, RZ_ATOMIC_UPDATES, ~(old & value))

ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)
// clang warns by the target of the file, but compiles these by their own, which has cmpxchg16b.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Watomic-alignment"
ATOMICS(128)
#pragma clang diagnostic pop

RZ_EXPORT void __tsan_atomic_thread_fence(int order) {
  atomic_thread_fence(memory_order_seq_cst);
  __redzone_atomic_fence(order);
}

// The call itself keeps the compiler from moving accesses across it.
RZ_EXPORT void __tsan_atomic_signal_fence(void) {}

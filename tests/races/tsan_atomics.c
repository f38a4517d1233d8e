// The atomic functions of TSan's interface compute their results, and order by their argument.
#include "races.h"

#include <sanitizer/tsan_interface_atomic.h>

#define RELAXED __tsan_memory_order_relaxed
#define COMPUTES(bits) \
  { \
    __tsan_atomic##bits a, seen = 9; \
    __tsan_atomic##bits##_store(&a, 7, RELAXED); \
    CHECK(__tsan_atomic##bits##_exchange(&a, 12, RELAXED) == 7); \
    CHECK(__tsan_atomic##bits##_fetch_add(&a, 3, RELAXED) == 12); \
    CHECK(__tsan_atomic##bits##_fetch_sub(&a, 1, RELAXED) == 15); \
    CHECK(__tsan_atomic##bits##_fetch_and(&a, 7, RELAXED) == 14); \
    CHECK(__tsan_atomic##bits##_fetch_or(&a, 3, RELAXED) == 6); \
    CHECK(__tsan_atomic##bits##_fetch_xor(&a, 2, RELAXED) == 7); \
    CHECK(__tsan_atomic##bits##_fetch_nand(&a, 4, RELAXED) == 5); \
    CHECK(!__tsan_atomic##bits##_compare_exchange_weak(&a, &seen, 1, RELAXED, RELAXED)); \
    CHECK(seen == ~4); \
    CHECK(__tsan_atomic##bits##_compare_exchange_strong(&a, &seen, 1, RELAXED, RELAXED)); \
    CHECK(__tsan_atomic##bits##_compare_exchange_val(&a, 1, 2, RELAXED, RELAXED) == 1); \
    CHECK(__tsan_atomic##bits##_load(&a, RELAXED) == 2); \
  }

int data;
static __tsan_atomic32 flag;

static void writer(void) {
  data = 1; // RACE
  __tsan_atomic32_store(&flag, 1, TWIN(RELAXED, __tsan_memory_order_release));
}

static void reader(void) {
  COMPUTES(8) COMPUTES(16) COMPUTES(32) COMPUTES(64) COMPUTES(128)
  while (!__tsan_atomic32_load(&flag, __tsan_memory_order_acquire)) sched_yield();
  keep(data); // RACE
}

int main(void) { together(writer, reader); }

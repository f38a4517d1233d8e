// The ways in for the accesses of checked code that its inline test has not found in the filter.
// instrument/race/x86_64.py is the other end.
#include "base/entry_x86_64.h"
#include "checkers/race/granule.h"

// With this, the return address of the checked function enters the key of a site.
#define CALLER_FACTOR 0x5bd1e995

// `place` has that, and the address of the test's stub.
RZ_INLINE uint64_t key_of_place(uint64_t place) {
  return __redzone_context + rz_held_locks_hash + place;
}

// `how` is the size, shifted left once, and whether it is a write.
RZ_INLINE struct rz_access inline_access(uintptr_t address, uint32_t how,
                                         const struct rz_frame_link *frame) {
  return (struct rz_access){{address, address + how / 2},
                            how & RZ_PLAIN_WRITE,
                            {.pc = frame->pc, .size = how / 2},
                            .frame = frame->caller};
}

RZ_INLINE uint64_t key_of_test(const struct rz_frame_link *frame) {
  uintptr_t stub = *(const uintptr_t *)(frame + 1);
  return key_of_place(frame->caller->pc * CALLER_FACTOR + stub);
}

static RZ_PRESERVE_ALL void record_missed(rz_thread_state *self, uintptr_t address, uint32_t how,
                                          const struct rz_frame_link *frame) {
  struct rz_access access = inline_access(address, how, frame);
  access.site_key = key_of_test(frame);
  rz_access_record(self, &access);
}

RZ_INLINE bool record_short(rz_thread_state *self, uintptr_t address, uint32_t how, uint64_t key) {
  if (how / 2 > RZ_WIDEST_TEST)
    return false;
  uintptr_t granule = rz_align_down(address, RZ_GRANULE);
#pragma nounroll
  for (uint64_t bytes = (((uint64_t)1 << how / 2) - 1) << address % RZ_GRANULE; bytes;
       bytes >>= RZ_GRANULE, granule += RZ_GRANULE)
    if (!rz_filter_lists(self->filter, granule, (uint8_t)bytes, how & RZ_PLAIN_WRITE) &&
        !rz_granule_record_quickly(self, granule, (uint8_t)bytes, how & RZ_PLAIN_WRITE, 0, key,
                                   RZ_ANY_BUT_RACES))
      return false;
  return true;
}

__attribute__((used)) static RZ_PRESERVE_ALL bool access_missed(uintptr_t address, uint32_t how,
                                                                const struct rz_frame_link *frame) {
  rz_thread_state *self = rz_own_state;
  if (RZ_UNLIKELY(!self || rz_in_runtime))
    return !rz_in_runtime;
  if (RZ_UNLIKELY(rz_is_ignored(how & RZ_PLAIN_WRITE)))
    return false;
  rz_set_in_runtime();
  if (RZ_UNLIKELY(!record_short(self, address, how, key_of_test(frame))))
    record_missed(self, address, how, frame);
  if (RZ_UNLIKELY(self->race_count))
    return true;
  rz_clear_in_runtime();
  return false;
}

__attribute__((used)) static void finish_access(uintptr_t address, uint32_t how,
                                                const struct rz_frame_link *frame) {
  if (rz_in_runtime) {
    rz_leave(rz_own_state);
    return;
  }
  RZ_WITH_STATE (self)
    record_missed(self, address, how, frame);
}

RZ_ACCESS_ENTRY(__redzone_race_access, access_missed, finish_access)

RZ_INLINE bool record_quickly(uintptr_t address, size_t size, bool is_write, uint64_t place) {
  rz_thread_state *self = rz_own_state;
  unsigned bytes = ((1U << size) - 1) << address % RZ_GRANULE;
  if (RZ_UNLIKELY(!self) || RZ_UNLIKELY(rz_in_runtime | rz_ignore_depth) ||
      RZ_UNLIKELY(size == RZ_GRANULE ? address % RZ_GRANULE : size > 1 && bytes > RZ_CELL_BYTES))
    return false;
  return rz_granule_record_quickly(self, rz_align_down(address, RZ_GRANULE),
                                   size == RZ_GRANULE ? RZ_CELL_BYTES : bytes, is_write, 0,
                                   key_of_place(place), RZ_LEAST_EFFORT);
}

#define TEXT_OF(...) #__VA_ARGS__
#define VALUE_OF(macro) TEXT_OF(macro)

// The usual sizes have entries of their own, which go on to the one above only if they must.
// clang-format off
#define QUICK_ENTRY(verb, size, is_write) \
  __attribute__((used)) \
  static RZ_PRESERVE_ALL bool verb##size##_missed(uintptr_t address, uint64_t place) { \
    return record_quickly(address, size, is_write, place); \
  } \
  RZ_EXPORT __attribute__((naked)) void __redzone_race_##verb##size(void) { __asm__( \
    RZ_PUSH("%rax") RZ_PUSH("%rdi") RZ_PUSH("%rsi") \
    "mov %r11, %rdi\n" \
    "imul $" VALUE_OF(CALLER_FACTOR) ", 8(%rbp), %rsi\n" \
    "add 24(%rsp), %rsi\n" \
    "call " #verb #size "_missed\n" \
    "mov %rdi, %r11\n" \
    "test %al, %al\n" \
    RZ_POP("%rsi") RZ_POP("%rdi") RZ_POP("%rax") \
    "jz __redzone_race_access@PLT\n" \
    "ret"); \
  }
// clang-format on
#define QUICK_ENTRIES(size) QUICK_ENTRY(read, size, false) QUICK_ENTRY(write, size, true)

QUICK_ENTRIES(1)
QUICK_ENTRIES(2)
QUICK_ENTRIES(4)
QUICK_ENTRIES(8)

// For what a loop is about to access, in steps like `how`.
RZ_EXPORT void __redzone_race_range(uintptr_t begin, size_t size, uint32_t how) {
  RZ_WITH_STATE (self) {
    struct rz_access access = inline_access(begin, how, __builtin_frame_address(0));
    access.range.end = begin + size;
    rz_access_record_each(self, &access, 1, 0);
  }
}

// The same where it leaves gaps.
RZ_EXPORT void __redzone_race_strided(uintptr_t first, size_t count, ptrdiff_t stride,
                                      uint32_t how) {
  RZ_WITH_STATE (self) {
    struct rz_access access = inline_access(first, how, __builtin_frame_address(0));
    rz_access_record_each(self, &access, stride ? count : 1, stride);
  }
}

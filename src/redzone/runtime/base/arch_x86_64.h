// What the shared runtime needs to know of x86-64 Linux: its address space, its registers and
// how to enter the kernel.
#pragma once

#include "base/base.h"

#include <emmintrin.h>
#include <ucontext.h>

#define RZ_ADDRESS_LIMIT ((uintptr_t)1 << 47)

#define RZ_ALL_KEEP_FRAME_POINTERS false // by the ABI

#define RZ_SIGNAL_FLAGS 0 // for a handler of faults

// A leaf function may keep data this far below the stack pointer.
#define RZ_STACK_SCRATCH 128

// Returns the result, or minus the error number. Unlike libc's wrappers it leaves errno alone and
// is no cancellation point, so the program cannot tell that it happened.
RZ_INLINE long rz_syscall6(long number, long a, long b, long c, long d, long e, long f) {
  register long r10 __asm__("r10") = d;
  register long r8 __asm__("r8") = e;
  register long r9 __asm__("r9") = f;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}

// The registers that a call preserves: where callers may hold their only pointer to a block.
struct rz_registers {
  uintptr_t saved[6];
};

RZ_INLINE void rz_registers_save(struct rz_registers *registers) {
  __asm__ volatile("mov %%rbx, (%0); mov %%rbp, 8(%0); mov %%r12, 16(%0)\n"
                   "mov %%r13, 24(%0); mov %%r14, 32(%0); mov %%r15, 40(%0)"
                   :
                   : "a"(registers)
                   : "memory");
}

RZ_INLINE uintptr_t rz_stack_pointer(void) {
  uintptr_t sp;
  __asm__ volatile("mov %%rsp, %0" : "=r"(sp));
  return sp;
}

// Where a thread's descriptor and its static thread-locals lie. `size` is the loader's figure.
RZ_INLINE struct rz_range rz_static_tls(uintptr_t descriptor, size_t size) {
  return (struct rz_range){descriptor - size, descriptor + RZ_PAGE};
}

// The same with no margin. Here the loader's figure includes the descriptor.
RZ_INLINE struct rz_range rz_exact_static_tls(uintptr_t descriptor, struct rz_tls_sizes sizes) {
  uintptr_t end = descriptor + sizes.descriptor;
  return (struct rz_range){end - rz_max(sizes.variables, sizes.descriptor), end};
}

RZ_INLINE uintptr_t rz_dtv_pointer(uintptr_t descriptor, struct rz_tls_sizes sizes) {
  (void)sizes;
  return descriptor + sizeof(uintptr_t);
}

enum { RZ_OLD_DESCRIPTOR_SIZE = 2304 }; // before glibc 2.34, which tells

// In a loop that waits for another processor.
RZ_INLINE void rz_pause(void) { _mm_pause(); }

RZ_INLINE uintptr_t rz_context_pc(const ucontext_t *context) {
  return context->uc_mcontext.gregs[REG_RIP];
}
enum { RZ_DWARF_FRAME_POINTER = 6 };

// What a function may use below the stack pointer.
enum { RZ_STACK_SLACK = 128 };

RZ_INLINE uintptr_t rz_context_sp(const ucontext_t *context) {
  return context->uc_mcontext.gregs[REG_RSP];
}
RZ_INLINE long rz_context_result(const ucontext_t *context) {
  return context->uc_mcontext.gregs[REG_RAX];
}
RZ_INLINE bool rz_context_was_write(const ucontext_t *context) {
  return context->uc_mcontext.gregs[REG_ERR] & 2;
}

// Make a thread that faulted on a call through a bad pointer look as if it were still at the call.
RZ_INLINE void rz_context_undo_call(ucontext_t *context) {
  greg_t *registers = context->uc_mcontext.gregs;
  registers[REG_RIP] = *(greg_t *)registers[REG_RSP] - 1;
  registers[REG_RSP] += sizeof(greg_t);
}

// Bit N of the result says whether `bytes[N] == value`, for N below 64.
RZ_INLINE uint64_t rz_match_64_bytes(const void *bytes, uint8_t value) {
  uint64_t mask = 0;
  for (int part = 0; part < 4; part++) {
    __m128i same =
        _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)bytes + part), _mm_set1_epi8((char)value));
    mask |= (uint64_t)_mm_movemask_epi8(same) << (16 * part);
  }
  return mask;
}

// How many leading bytes two strings are known to share, none of them a terminator. It stops early
// at about `limit`, and at the end of a page.
RZ_INLINE size_t rz_common_prefix(const char *a, const char *b, size_t limit) {
  size_t room = RZ_PAGE - rz_max((uintptr_t)a % RZ_PAGE, (uintptr_t)b % RZ_PAGE);
  size_t length = 0;
  for (; length < limit && length + 16 <= room; length += 16) {
    __m128i left = _mm_loadu_si128((const __m128i *)(a + length));
    __m128i same = _mm_cmpeq_epi8(left, _mm_loadu_si128((const __m128i *)(b + length)));
    unsigned stops =
        _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_and_si128(left, same), _mm_setzero_si128()));
    if (stops)
      return length + __builtin_ctz(stops);
  }
  return length;
}

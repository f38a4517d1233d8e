// What the shared runtime needs to know of AArch64 Linux. arch_x86_64.h has the contracts.
#pragma once

#include "base/base.h"

#include <arm_neon.h>
#include <ucontext.h>

#define RZ_ADDRESS_LIMIT ((uintptr_t)1 << 48)
#define RZ_ALL_KEEP_FRAME_POINTERS true
#define RZ_SIGNAL_FLAGS 0x800 // SA_EXPOSE_TAGBITS
#define RZ_STACK_SCRATCH 0

RZ_INLINE long rz_syscall6(long number, long a, long b, long c, long d, long e, long f) {
  register long x8 __asm__("x8") = number;
  register long x0 __asm__("x0") = a;
  register long x1 __asm__("x1") = b;
  register long x2 __asm__("x2") = c;
  register long x3 __asm__("x3") = d;
  register long x4 __asm__("x4") = e;
  register long x5 __asm__("x5") = f;
  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                   : "memory");
  return x0;
}

struct rz_registers {
  uintptr_t saved[20];
};

RZ_INLINE void rz_registers_save(struct rz_registers *registers) {
  register struct rz_registers *x0 __asm__("x0") = registers;
  __asm__ volatile("stp x19, x20, [x0]\n stp x21, x22, [x0, 16]\n stp x23, x24, [x0, 32]\n"
                   "stp x25, x26, [x0, 48]\n stp x27, x28, [x0, 64]\n stp x29, xzr, [x0, 80]\n"
                   "stp d8, d9, [x0, 96]\n stp d10, d11, [x0, 112]\n stp d12, d13, [x0, 128]\n"
                   "stp d14, d15, [x0, 144]"
                   :
                   : "r"(x0)
                   : "memory");
}

RZ_INLINE uintptr_t rz_stack_pointer(void) {
  uintptr_t sp;
  __asm__ volatile("mov %0, sp" : "=r"(sp));
  return sp;
}

RZ_INLINE struct rz_range rz_static_tls(uintptr_t descriptor, size_t size) {
  return (struct rz_range){descriptor, descriptor + RZ_PAGE + size};
}

RZ_INLINE struct rz_range rz_exact_static_tls(uintptr_t descriptor, struct rz_tls_sizes sizes) {
  return (struct rz_range){descriptor, descriptor + sizes.descriptor + sizes.variables};
}

RZ_INLINE uintptr_t rz_dtv_pointer(uintptr_t descriptor, struct rz_tls_sizes sizes) {
  return descriptor + sizes.descriptor;
}

enum { RZ_OLD_DESCRIPTOR_SIZE = 1792 }; // before glibc 2.34, which tells

RZ_INLINE void rz_pause(void) { __asm__ volatile("isb"); }

RZ_INLINE uintptr_t rz_context_pc(const ucontext_t *context) { return context->uc_mcontext.pc; }
enum { RZ_DWARF_FRAME_POINTER = 29 };

// What a function may use below the stack pointer.
enum { RZ_STACK_SLACK = 0 };

RZ_INLINE uintptr_t rz_context_sp(const ucontext_t *context) { return context->uc_mcontext.sp; }
RZ_INLINE long rz_context_result(const ucontext_t *context) {
  return (long)context->uc_mcontext.regs[0];
}

// By the instruction, as an emulator gives no syndrome. One that does both may count as either.
RZ_INLINE bool rz_context_was_write(const ucontext_t *context) {
  uint32_t instruction = *(const uint32_t *)rz_context_pc(context);
  bool is_single_integer = (instruction & 0x3c000000) == 0x38000000;
  return !(instruction & (is_single_integer ? 3U : 1U) << 22);
}

RZ_INLINE void rz_context_undo_call(ucontext_t *context) {
  context->uc_mcontext.pc = context->uc_mcontext.regs[30] - 4;
}

RZ_INLINE uint64_t rz_match_64_bytes(const void *bytes, uint8_t value) {
  const uint8x16_t bits = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  uint8x16_t parts[4];
  for (size_t i = 0; i < 4; i++)
    parts[i] = vceqq_u8(vld1q_u8((const uint8_t *)bytes + 16 * i), vdupq_n_u8(value)) & bits;
  uint8x16_t sums = vpaddq_u8(vpaddq_u8(parts[0], parts[1]), vpaddq_u8(parts[2], parts[3]));
  return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

RZ_INLINE size_t rz_common_prefix(const char *a, const char *b, size_t limit) {
  size_t length = 0;
  while (length < limit && a[length] && a[length] == b[length])
    length++;
  return length;
}

// Stands in for a library function of any signature, and then jumps to it.
#pragma once

#include "base/real.h"

// clang-format off
#define RZ_FORWARDING(name, code) RZ_FORWARDING_AS(RZ_REPLACE, name, code)
#define RZ_FORWARDING_AS(definition, name, code) \
  RZ_HIDES(name) \
  __attribute__((naked)) definition(void, name, void) { \
    __asm__("lea rz_real_" #name "(%rip), %r10\n" code); \
  }

// Outside nonblocking code, this costs two tests and a jump.
#define RZ_FORWARD_BLOCKING(definition, name) \
  RZ_FORWARDING_AS(definition, name, \
    "mov __redzone_nonblocking@gottpoff(%rip), %r11\n" \
    "cmpq $0, %fs:(%r11)\n" \
    "jne rz_forward_blocking\n" \
    "cmpq $0, 8(%r10)\n" \
    "je rz_forward_blocking\n" \
    "jmp *8(%r10)")

// `step` is a function of the row and the first argument, which returns where to go on.
#define RZ_FORWARD_AFTER(step) \
  "push %rbp\n" \
  ".cfi_def_cfa_offset 16\n" \
  ".cfi_offset %rbp, -16\n" \
  "mov %rsp, %rbp\n" \
  ".cfi_def_cfa_register %rbp\n" \
  "push %rax; push %rdi; push %rsi; push %rdx; push %rcx; push %r8; push %r9\n" \
  "sub $128, %rsp\n" \
  "and $-16, %rsp\n" \
  ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movaps %xmm\\n, 16*\\n(%rsp)\n .endr\n" \
  "mov %rdi, %rsi\n" \
  "mov %r10, %rdi\n" \
  "call " #step "\n" \
  "mov %rax, %r11\n" \
  ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movaps 16*\\n(%rsp), %xmm\\n\n .endr\n" \
  "lea -56(%rbp), %rsp\n" \
  "pop %r9; pop %r8; pop %rcx; pop %rdx; pop %rsi; pop %rdi; pop %rax; pop %rbp\n" \
  ".cfi_def_cfa %rsp, 8\n" \
  ".cfi_same_value %rbp\n" \
  "jmp *%r11"
// clang-format on

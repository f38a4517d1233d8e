// Assembly for the ways into the runtime on which checked code expects its registers to survive.
// A signal may unwind the stack from any instruction, so each move of rsp is described.
#pragma once

#include <stdbool.h>

// Whether the processor and the kernel allow XSAVE. Without it there is no AVX either, and FXSAVE,
// which every x86-64 has, saves all that there is.
extern bool rz_has_xsave;

// clang-format off
// These four are for code whose frame is not yet, or no longer, found through rbp.
#define RZ_PUSH(reg) "push " reg "\n.cfi_adjust_cfa_offset 8\n"
#define RZ_POP(reg) "pop " reg "\n.cfi_adjust_cfa_offset -8\n"
#define RZ_SKIP_WORD "sub $8, %rsp\n.cfi_adjust_cfa_offset 8\n"
#define RZ_DROP_WORD "add $8, %rsp\n.cfi_adjust_cfa_offset -8\n"

// For an entry that finds more on the stack than its return address. The compiler's own landing pad
// would come before the directives that say so, and the entry must therefore bring its own.
#ifdef __CET__
#define RZ_OWN_LANDING_PAD __attribute__((nocf_check))
#else
#define RZ_OWN_LANDING_PAD
#endif

#define RZ_BY_XSAVE(with, without) \
  "cmpb $0, rz_has_xsave(%rip)\n je 8f\n" with "\n jmp 9f\n 8:" without "\n 9:\n"

// Call a function that may use libc, with its arguments in rdi, rsi, rdx and rcx. The first
// three, rax and r11 are all that it changes. 0xe7 stands for the state of x87, SSE, AVX and
// AVX-512.
#define RZ_CALL_SAVING_ALL(function) \
  "push %rcx; push %r8; push %r9; push %r10\n" \
  "mov %rsp, %r8\n" \
  "sub $2760, %rsp\n" \
  "and $-64, %rsp\n" \
  "mov %r8, 2752(%rsp)\n" \
  "mov %rdx, %r8\n" \
  "xor %edx, %edx\n" \
  ".irp field, 512, 520, 528, 536, 544, 552, 560, 568\n mov %rdx, \\field(%rsp)\n .endr\n" \
  "mov $0xe7, %eax\n" \
  RZ_BY_XSAVE("xsave (%rsp)", "fxsave (%rsp)") \
  "mov %r8, %rdx\n" \
  "call " function "\n" \
  "xor %edx, %edx\n" \
  "mov $0xe7, %eax\n" \
  RZ_BY_XSAVE("xrstor (%rsp)", "fxrstor (%rsp)") \
  "mov 2752(%rsp), %rsp\n" \
  "pop %r10; pop %r9; pop %r8; pop %rcx\n"

// Where an access that fails its inline test enters the runtime. Checked code assumes that every
// register but r10, r11 and the flags survives, and keeps nothing below its stack pointer:
//
//   lea   ADDRESS, %r11
//   lea   DETAIL, %r10
//   call  NAME
//   test  $HOW, %eax            these two carry data: +1 and +6 from the return address
//   jmp   RESUME
//
// That stub lies outside its function, so the frame here names RESUME as its return address.
// `quick` takes the address, HOW, that frame and DETAIL, and must be RZ_PRESERVE_ALL. If it gives true,
// `thorough` is called likewise. instrument/x86_64.py is the other end.
#define RZ_ACCESS_ENTRY(name, quick, thorough) \
  RZ_EXPORT __attribute__((naked)) void name(void) { __asm__( \
    RZ_SKIP_WORD \
    RZ_PUSH("%rbp") \
    ".cfi_offset %rbp, -24\n" \
    "mov %rsp, %rbp\n" \
    ".cfi_def_cfa_register %rbp\n" \
    "push %rax; push %rdi; push %rsi; push %rdx; push %rcx\n" \
    "mov 16(%rbp), %rax\n" \
    "movslq 6(%rax), %rdi\n" \
    "lea 10(%rax,%rdi), %rdi\n" \
    "mov %rdi, 8(%rbp)\n" \
    ".cfi_offset %rip, -16\n" \
    "mov %r11, %rdi\n" \
    "mov 1(%rax), %esi\n" \
    "mov %rbp, %rdx\n" \
    "mov %r10, %rcx\n" \
    "and $-16, %rsp\n" \
    "call " #quick "\n" \
    "test %al, %al\n" \
    "jnz 2f\n" \
    "1:\n" \
    "lea -40(%rbp), %rsp\n" \
    "pop %rcx; pop %rdx; pop %rsi; pop %rdi; pop %rax; pop %rbp\n" \
    ".cfi_def_cfa %rsp, 16\n" \
    ".cfi_same_value %rbp\n" \
    ".cfi_offset %rip, -8\n" \
    RZ_DROP_WORD \
    "ret\n" \
    "2:\n" \
    ".cfi_def_cfa %rbp, 24\n" \
    ".cfi_offset %rbp, -24\n" \
    ".cfi_offset %rip, -16\n" \
    RZ_CALL_SAVING_ALL(#thorough) \
    "jmp 1b"); \
  }
// clang-format on

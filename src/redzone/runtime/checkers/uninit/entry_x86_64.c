// Where checked code enters the runtime on an errand. It assumes that every register but the flags
// survives, and keeps nothing of its own below its stack pointer:
//
//   mov   OPERAND, -128(%rsp)   and so on upward. A signal's frame begins below these
//   call  __redzone_uninit
//   test  $HOW, %eax            these carry data: +1 and +11 from the return address
//   mov   -128(%rsp), RESULT    or a nop of that length
//   jmp   RESUME
//
// That stub lies outside its function, so the frame here names RESUME as its return address.
// instrument/uninit/x86_64.py is the other end.
#include "base/entry_x86_64.h"
#include "checkers/uninit/errands.h"

_Static_assert(RZ_UNINIT_OPERANDS_BELOW == 128, "the code below spells it out");

// clang-format off
#define ERRAND_ARGUMENTS \
  "lea 16(%rbp), %rdi\n" \
  "mov 136(%rbp), %rsi\n" \
  "mov 1(%rsi), %esi\n" \
  "mov 8(%rbp), %rdx\n"

RZ_EXPORT __attribute__((naked)) void __redzone_uninit(void) {
  __asm__("lea -128(%rsp), %rsp\n"
          ".cfi_adjust_cfa_offset 128\n"
          RZ_PUSH("%rbp")
          ".cfi_offset %rbp, -144\n"
          "mov %rsp, %rbp\n"
          ".cfi_def_cfa_register %rbp\n"
          "push %rax; push %rdi; push %rsi; push %rdx; push %r11\n"
          "mov 136(%rbp), %rax\n"
          "movslq 11(%rax), %rdi\n"
          "lea 15(%rax,%rdi), %rdi\n"
          "mov %rdi, 8(%rbp)\n"
          ".cfi_offset %rip, -136\n"
          "and $-16, %rsp\n"
          ERRAND_ARGUMENTS
          "call rz_errand_run\n"
          "test %al, %al\n"
          "jz 1f\n"
          ERRAND_ARGUMENTS
          RZ_CALL_SAVING_ALL("rz_errand_report")
          "1:\n"
          "lea -40(%rbp), %rsp\n"
          "pop %r11; pop %rdx; pop %rsi; pop %rdi; pop %rax; pop %rbp\n"
          ".cfi_def_cfa %rsp, 136\n"
          ".cfi_same_value %rbp\n"
          ".cfi_offset %rip, -8\n"
          "lea 128(%rsp), %rsp\n"
          ".cfi_adjust_cfa_offset -128\n"
          "ret");
}
// clang-format on

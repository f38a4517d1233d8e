// The switch of stacks for own_stack.h.
#include "findings/own_stack.h"

__attribute__((naked, noinline)) void rz_call_at(char *stack_top, void (*function)(void *),
                                                 void *argument) {
  __asm__("push %rbp\n"
          ".cfi_def_cfa_offset 16\n"
          ".cfi_offset %rbp, -16\n"
          "mov %rsp, %rbp\n"
          ".cfi_def_cfa_register %rbp\n"
          "mov %rdi, %rsp\n"
          "mov %rdx, %rdi\n"
          "call *%rsi\n"
          "leave\n"
          ".cfi_def_cfa %rsp, 8\n"
          "ret");
}

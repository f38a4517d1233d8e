// The switch of stacks for own_stack.h.
#include "findings/own_stack.h"

__attribute__((naked, noinline)) void rz_call_at(char *stack_top, void (*function)(void *),
                                                 void *argument) {
  __asm__("stp x29, x30, [sp, #-16]!\n"
          "mov x29, sp\n"
          ".cfi_def_cfa x29, 16\n"
          ".cfi_offset x30, -8\n"
          ".cfi_offset x29, -16\n"
          "mov sp, x0\n"
          "mov x0, x2\n"
          "blr x1\n"
          "mov sp, x29\n"
          "ldp x29, x30, [sp], #16\n"
          ".cfi_def_cfa sp, 0\n"
          "ret");
}

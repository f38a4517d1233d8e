// Where a failed inline check enters the runtime. Checked code assumes that every register but x16,
// x17, x30 and the flags survives. instrument/aarch64.py is the other end.
#pragma once

// `function` takes x16, x17 and the return address.
// clang-format off
#define RZ_CHECK_ENTRY(name, function) \
  RZ_EXPORT __attribute__((naked)) void name(void) { __asm__( \
    "hint 34\n" /* a landing place, under branch protection */ \
    "stp x29, x30, [sp, -16]!\n" \
    ".cfi_def_cfa_offset 16\n" \
    ".cfi_offset x29, -16\n" \
    ".cfi_offset x30, -8\n" \
    "mov x29, sp\n" \
    ".cfi_def_cfa_register x29\n" \
    "sub sp, sp, 656\n" \
    RZ_EACH_REGISTER("str") \
    "mov x0, x16\n" \
    "mov x1, x17\n" \
    "mov x2, x30\n" \
    "bl " #function "\n" \
    RZ_EACH_REGISTER("ldr") \
    "mov sp, x29\n" \
    "ldp x29, x30, [sp], 16\n" \
    ".cfi_def_cfa sp, 0\n" \
    ".cfi_same_value x29\n" \
    ".cfi_same_value x30\n" \
    "ret"); \
  }

#define RZ_EACH_REGISTER(move) \
  ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" \
  move " x\\n, [sp, 512 + 8 * \\n]\n" \
  move " q\\n, [sp, 16 * \\n]\n" \
  ".endr\n" \
  ".irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" \
  move " q\\n, [sp, 16 * \\n]\n" \
  ".endr\n" \
  move " x18, [sp, 640]\n"
// clang-format on

// Where failed inline checks enter the runtime. Checked code assumes that every register but r11
// and the flags survives, and keeps nothing below its stack pointer. It calls like this:
//
//   lea   ADDRESS, %r11
//   push  EXTRA                 for __redzone_recheck_with and _derived, which pop it
//   call  __redzone_recheck
//   test  $SHADOW_LIMIT, %al    these three carry data: +1, +3 and +8 from the return address
//   test  $SITE - ., %eax
//   jmp   RESUME
//
// That stub lies outside its function, so the frames here name RESUME as their return address.
#include "base/entry_x86_64.h"
#include "checkers/address/check.h"
#include "checkers/address/shadow.h"

#define STRING(text) #text
#define NUMBER(macro) STRING(macro)

// clang-format off
// With a frame set up, and the extra argument in rdx.
#define RECHECK_SITE \
  "movslq 3(%rax), %rdi\n" \
  "lea 3(%rax,%rdi), %rdi\n" \
  "mov %r11, %rsi\n" \
  "push %r11\n" \
  "and $-16, %rsp\n" \
  "call rz_site_holds\n" \
  "test %al, %al\n" \
  "jnz 2f\n" \
  RZ_CALL_SAVING_ALL("rz_site_report") \
  "2:\n"

// Builds the frame [rbp][RESUME][rax][return address][extra...], and leaves that address in rax.
// `cfa` is the size of all that.
#define ENTER_FRAME(cfa) \
  ".cfi_def_cfa_offset " #cfa " - 24\n" \
  ".cfi_offset %rip, 24 - " #cfa "\n" \
  RZ_PUSH("%rax") \
  "mov 8(%rsp), %rax\n" \
  RZ_SKIP_WORD \
  RZ_PUSH("%rbp") \
  ".cfi_offset %rbp, -" #cfa "\n" \
  "mov %rsp, %rbp\n" \
  ".cfi_def_cfa_register %rbp\n" \
  "push %rdi; push %rsi; push %rdx\n" \
  "movslq 8(%rax), %rdi\n" \
  "lea 12(%rax,%rdi), %rdi\n" \
  "mov %rdi, 8(%rbp)\n" \
  ".cfi_offset %rip, 8 - " #cfa "\n"

#define LEAVE_FRAME(cfa) \
  "lea -24(%rbp), %rsp\n" \
  "pop %rdx; pop %rsi; pop %rdi; pop %rbp\n" \
  ".cfi_def_cfa %rsp, " #cfa " - 8\n" \
  ".cfi_same_value %rbp\n" \
  ".cfi_offset %rip, 24 - " #cfa "\n" \
  RZ_DROP_WORD \
  RZ_POP("%rax")

// The inline test assumes the worst alignment, so it fails in an object's last granule. That is
// common, and is settled first.
RZ_EXPORT __attribute__((naked)) void __redzone_recheck(void) {
  __asm__(RZ_PUSH("%rax") RZ_PUSH("%rcx")
          "mov %r11, %rax\n"
          "mov %r11d, %ecx\n"
          "shr $" NUMBER(RZ_GRANULE_BITS) ", %rax\n"
          "and $" NUMBER(RZ_GRANULE) " - 1, %ecx\n"
          "movzbl " NUMBER(RZ_SHADOW_OFFSET) "(%rax), %eax\n"
          "add %eax, %ecx\n"
          "mov 16(%rsp), %rax\n"
          "movzbl 1(%rax), %eax\n"
          "cmp %eax, %ecx\n"
          RZ_POP("%rcx") RZ_POP("%rax")
          "ja 1f\n"
          "ret\n"
          "1:\n"
          ENTER_FRAME(32)
          RECHECK_SITE
          LEAVE_FRAME(32)
          "ret");
}

RZ_EXPORT RZ_OWN_LANDING_PAD __attribute__((naked)) void __redzone_recheck_with(void) {
  __asm__(".cfi_def_cfa_offset 16\n"
          ".cfi_offset %rip, -16\n"
          "endbr64\n"
          ENTER_FRAME(40)
          "mov 32(%rbp), %rdx\n"
          RECHECK_SITE
          LEAVE_FRAME(40)
          "ret $8");
}
// clang-format on

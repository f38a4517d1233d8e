// Stands in for vfork, to announce the frames that its child abandons.
//
// A child of vfork runs on its parent's stack, and never returns from its frames there.
#include "base/real.h"
#include "process/start.h"
#include "process/thread.h"

#include <errno.h>

// In the parent, with the kernel's answer.
__attribute__((used)) static pid_t after_vfork(long result) {
  uintptr_t sp = rz_align_down((uintptr_t)__builtin_frame_address(0), 16);
  if (result < 0) {
    errno = (int)-result;
    return -1;
  }
  rz_on_blocking_call("vfork");
  rz_thread_abandon_frames();
  if (rz_self && rz_range_has(rz_self->stack, sp))
    rz_on_memory_reset((struct rz_range){rz_align_up(rz_self->stack.begin, 16), sp});
  return (pid_t)result;
}

// The child overwrites whatever lies below the caller's frame, so the return address waits in a
// register. It also shares the shadow stack, whose entry it must leave for the parent: it jumps
// back.
__attribute__((naked)) RZ_REPLACE(pid_t, vfork, void) {
#ifdef __aarch64__
  __asm__("hint 34\n"
          "mov x0, 0x4111\n" // CLONE_VM | CLONE_VFORK | SIGCHLD
          "mov x1, sp\n"
          "mov x8, %0\n"
          "svc 0\n"
          "cbz x0, 1f\n"
          "b after_vfork\n"
          "1: ret" ::"i"(SYS_clone));
#else
  __asm__("pop %%rdi\n"
          ".cfi_adjust_cfa_offset -8\n"
          ".cfi_register %%rip, %%rdi\n"
          "mov %0, %%eax\n"
          "syscall\n"
          "test %%rax, %%rax\n"
          "jnz 1f\n"
          "notrack jmp *%%rdi\n"
          "1: push %%rdi\n"
          ".cfi_adjust_cfa_offset 8\n"
          ".cfi_restore %%rip\n"
          "mov %%rax, %%rdi\n"
          "jmp after_vfork" ::"i"(SYS_vfork));
#endif
}

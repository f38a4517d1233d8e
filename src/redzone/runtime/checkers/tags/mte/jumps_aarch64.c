// Takes the tags off the stack that a jump gives up.
//
// longjmp leaves frames whose locals still have their tags, where later code would fault.
#include "base/real.h"
#include "checkers/tags/storage.h"
#include "process/start.h"
#include "process/thread.h"

#include <setjmp.h>

enum { SAVED_SP = 13 }; // glibc keeps it here, combined with a secret

static bool is_mapped(uintptr_t page) {
  uint8_t residence;
  return RZ_SYSCALL(mincore, page, RZ_PAGE, &residence) == 0;
}

static RZ_NOINLINE void untag_frames_below(const struct __jmp_buf_tag *target) {
  jmp_buf here;
  (void)_setjmp(here);
  uintptr_t sp = rz_stack_pointer();
  uintptr_t end = target->__jmpbuf[SAVED_SP] ^ here->__jmpbuf[SAVED_SP] ^ sp;
  if (!rz_self || !rz_range_has(rz_self->stack, end))
    return;
  // From a signal's own stack, nothing says how deep the interrupted code was.
  uintptr_t begin = sp;
  stack_t alternate = {0};
  RZ_SYSCALL(sigaltstack, NULL, &alternate);
  if (alternate.ss_flags & SS_ONSTACK)
    for (begin = rz_align_down(end, RZ_PAGE);
         begin > rz_self->stack.begin + RZ_PAGE && is_mapped(begin - RZ_PAGE);)
      begin -= RZ_PAGE;
  if (rz_range_has(rz_self->stack, begin) && begin < end)
    rz_tags_set(rz_untagged(begin), end - begin, rz_tag_of(end));
}

void tags_mte_on_long_jump(void *jump_buffer) { untag_frames_below(jump_buffer); }

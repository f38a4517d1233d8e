// Turns the processor's checks on, and explains its faults.
#include "checkers/tags/mismatch.h"
#include "findings/finding.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#define TAGGED (PROT_READ | PROT_WRITE | PROT_MTE)

static void check_tags(unsigned long how) {
  if (RZ_SYSCALL(prctl, PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE | how) != 0)
    RZ_FAIL(
        "this kernel refuses the tagged-address ABI, or this mte_mode. asymm needs Linux 5.16.");
}

void tags_mte_on_prepare(void) {
  if (!(getauxval(AT_HWCAP2) & HWCAP2_MTE))
    RZ_FAIL("this processor or its kernel has no MTE. Mode tag works without.");
  check_tags(PR_MTE_TCF_SYNC);
  if (RZ_SYSCALL(mprotect, RZ_HEAP_BASE, RZ_HEAP_SIZE, TAGGED) != 0)
    RZ_FAIL("this kernel refuses to tag the heap.");
}

static void tag_stack(struct rz_range stack) {
  if (RZ_SYSCALL(mprotect, stack.begin, stack.end - stack.begin, TAGGED) != 0)
    RZ_FAIL("this kernel refuses to tag a stack.");
}

// Asked for both ways, the kernel takes the one that is preferred for each processor.
void tags_mte_on_start(char **environment) {
  static const unsigned long ways[] = {PR_MTE_TCF_SYNC, PR_MTE_TCF_ASYNC,
                                       PR_MTE_TCF_SYNC | PR_MTE_TCF_ASYNC};
  check_tags(ways[rz_options.mte_mode]);
  // An emulator's stack does not grow, and is all there from the start.
  struct rz_range stack = rz_self->stack;
  uintptr_t top = rz_align_down(stack.end, RZ_PAGE);
  if (RZ_SYSCALL(mprotect, top, RZ_PAGE, TAGGED | PROT_GROWSDOWN) != 0) {
    uintptr_t bottom = rz_align_up(stack.begin, RZ_PAGE) + 16 * RZ_PAGE;
    tag_stack((struct rz_range){bottom, top + RZ_PAGE});
  }
}

void tags_mte_on_thread_begin(struct rz_thread *thread) {
  if (thread->stack_is_libcs)
    tag_stack(thread->stack);
}

// It loads nothing itself: `address` has no tag, and checks may be on.
bool rz_can_read_tag(uintptr_t address) { return rz_is_readable(address); }

// qemu takes the tag for a part of the address when it runs `dc zva`, though only after checking
// it.
static bool zero_for_emulator(uintptr_t pointer, ucontext_t *context) {
  if (!rz_tag_of(pointer) || pointer == rz_context_pc(context) ||
      *(const uint32_t *)rz_context_pc(context) >> 5 != 0xd50b7420 >> 5 ||
      !rz_can_read_tag(rz_untagged(pointer)))
    return false;
  size_t size = 4UL << __builtin_arm_rsr64("dczid_el0") % 16;
  for (size_t i = 0; i < size / sizeof(uint64_t); i++)
    ((volatile uint64_t *)rz_align_down(pointer, size))[i] = 0;
  context->uc_mcontext.pc += sizeof(uint32_t);
  return true;
}

bool tags_mte_answer_handles_fault(const siginfo_t *info, ucontext_t *context) {
  if (info->si_signo != SIGSEGV)
    return false;
  if (info->si_code != SEGV_MTESERR && info->si_code != SEGV_MTEAERR)
    return info->si_code == SEGV_MAPERR && zero_for_emulator((uintptr_t)info->si_addr, context);
  check_tags(PR_MTE_TCF_NONE); // the report reads what lies around
  uintptr_t pcs[RZ_TRACE_LIMIT] = {0};
  struct rz_trace stack = rz_trace_interrupted(context, pcs);
  rz_options.halt_on_error = true; // the access would only fault again
  if (info->si_code == SEGV_MTESERR) {
    struct rz_mismatch mismatch = {(uintptr_t)info->si_addr,
                                   .is_write = rz_context_was_write(context)};
    rz_mismatch_record(mismatch, stack);
  } else {
    rz_finding_begin_anyway("tag-mismatch", stack);
    rz_record_text("message", "a tag did not match some time before this point, at an unknown "
                              "address. Run with mte_mode=sync to see where");
  }
  rz_finding_end();
  return false;
}

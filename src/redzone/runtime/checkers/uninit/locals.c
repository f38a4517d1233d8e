// The shadow of the stack.
//
// Checked code clears a local's shadow as its scope ends, since whatever uses that memory next may
// write it unseen. Frames that a jump or an exception skips are cleared where that lands.
#include "base/real.h"
#include "checkers/uninit/origins.h"
#include "process/thread.h"

// How low the thread's stack may hold the shadow of skipped frames, or 0.
static RZ_THREAD_LOCAL uintptr_t lowest_abandoned;

void uninit_on_frames_abandoned(void) {
  uintptr_t sp = rz_stack_pointer();
  if (rz_self && rz_range_has(rz_self->stack, sp) && (!lowest_abandoned || sp < lowest_abandoned))
    lowest_abandoned = sp;
}

// After setjmp, and in a handler of exceptions.
RZ_EXPORT void __redzone_uninit_landed(uintptr_t sp) {
  if (lowest_abandoned && lowest_abandoned < sp && rz_self && rz_range_has(rz_self->stack, sp)) {
    rz_uninit_clear(lowest_abandoned, sp - lowest_abandoned);
    lowest_abandoned = 0;
  }
}

// The stack may be that of a thread which was cancelled, or memory that the program allocated. It
// also holds the thread's own variables, which libc has set.
void uninit_on_thread_begin(struct rz_thread *thread) {
  rz_zero((uintptr_t)rz_uninit_shadow(thread->stack.begin),
          thread->stack.end - thread->stack.begin);
}

// For what is too long to write inline.
RZ_EXPORT void __redzone_uninit_fill(uintptr_t begin, size_t size,
                                     const struct rz_local_origin *origin) {
  if (origin->pattern) // or its module's constructors have yet to run
    rz_uninit_fill(begin, size, origin->pattern);
}

RZ_EXPORT void __redzone_uninit_start(uintptr_t begin, size_t size, size_t start) {
  rz_uninit_reset_flags(begin, size, start, 0);
}

RZ_EXPORT void __redzone_uninit_clear(uintptr_t begin, size_t size) {
  if ((intptr_t)size > 0)
    rz_uninit_clear(begin, size);
}

// A struct that is passed by value is copied by the code generator, which leaves its shadow behind.
static RZ_THREAD_LOCAL struct passed_copy {
  uintptr_t callee, source;
} passed_copies[RZ_UNINIT_ARGUMENTS];

RZ_EXPORT void __redzone_uninit_pass_copy(uintptr_t callee, size_t index, uintptr_t source) {
  passed_copies[index] = (struct passed_copy){callee, source};
}

RZ_EXPORT void __redzone_uninit_receive_copy(uintptr_t function, size_t index, uintptr_t begin,
                                             size_t size) {
  if (passed_copies[index].callee == function)
    rz_memmove(rz_uninit_shadow(begin), rz_uninit_shadow(passed_copies[index].source), size);
  passed_copies[index].callee = 0;
  // The source may have been open to a library.
  rz_uninit_reset_flags(begin, size, RZ_STARTS,
                        *rz_uninit_flags(passed_copies[index].source) & ~RZ_STARTS ? RZ_EXPOSED
                                                                                   : 0);
}

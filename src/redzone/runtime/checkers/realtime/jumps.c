// The ways to leave a nonblocking function that its own code cannot see.
#include "libc/effects/blocking.h"
#include "libc/forward_x86_64.h"
#include "process/start.h"

#include <setjmp.h>

// The padding after __mask_was_saved, which the short buffers of pthread_cleanup_push have too.
static int *saved_depth(struct __jmp_buf_tag *buffer) {
  return (int *)((uintptr_t)&buffer->__mask_was_saved + sizeof(int));
}
_Static_assert(offsetof(struct __jmp_buf_tag, __saved_mask) ==
                   offsetof(struct __jmp_buf_tag, __mask_was_saved) + 2 * sizeof(int),
               "a jump buffer must have room");

__attribute__((used)) static void *note_target(struct rz_real *row, struct __jmp_buf_tag *buffer) {
  *saved_depth(buffer) = (int)__redzone_nonblocking;
  return rz_real_resolve(row);
}

RZ_FORWARDING(setjmp, RZ_FORWARD_AFTER(note_target))
RZ_FORWARDING(_setjmp, RZ_FORWARD_AFTER(note_target))
RZ_FORWARDING(__sigsetjmp, RZ_FORWARD_AFTER(note_target))

void realtime_on_long_jump(void *jump_buffer) { __redzone_nonblocking = *saved_depth(jump_buffer); }

// Out of line, since a fiber may go on in another thread.
static RZ_NOINLINE void resume_as(size_t depth) { __redzone_nonblocking = depth; }

// A fiber is in a nonblocking function only if its own stack has one.
RZ_INTERCEPT(int, swapcontext, void *from, const void *to) {
  rz_ensure_ready();
  size_t own = __redzone_nonblocking;
  __redzone_nonblocking = 0;
  int result = RZ_REAL(swapcontext)(from, to);
  resume_as(own);
  return result;
}

RZ_INTERCEPT(int, setcontext, const void *to) {
  rz_ensure_ready();
  __redzone_nonblocking = 0;
  return RZ_REAL(setcontext)(to);
}

RZ_INTERCEPT(void, pthread_exit, void *result) {
  rz_ensure_ready();
  rz_on_blocking_call("pthread_exit");
  __redzone_nonblocking = 0;
  RZ_REAL(pthread_exit)(result);
}

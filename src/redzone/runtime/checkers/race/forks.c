// The ways to copy a process that run no fork handlers. Their child would inherit the locks that
// other threads hold, and even an atomic operation needs one.
#include "base/real.h"
#include "checkers/race/thread_state.h"
#include "process/fork.h"
#include "process/start.h"

#include <sched.h>

// Whether the child has memory of its own, and this thread's variables in it.
static bool makes_copy(uint64_t flags) { return !(flags & (CLONE_VM | CLONE_SETTLS)); }

struct clone_call {
  int (*routine)(void *);
  void *argument;
};

static int begin_clone(void *call_in_copy) {
  const struct clone_call *call = call_in_copy;
  rz_after_fork_in_child();
  return call->routine(call->argument);
}

RZ_INTERCEPT(int, clone, int (*routine)(void *), void *stack, int flags, void *argument,
             pid_t *parent_tid, void *tls, pid_t *child_tid) {
  rz_ensure_ready();
  if (!routine || !makes_copy(flags))
    return RZ_REAL(clone)(routine, stack, flags, argument, parent_tid, tls, child_tid);
  struct clone_call call = {routine, argument};
  rz_before_fork();
  int pid = RZ_REAL(clone)(begin_clone, stack, flags, &call, parent_tid, tls, child_tid);
  rz_after_fork();
  return pid;
}

// A signal handler may use the rest, so they take only the locks that no handler interrupts.
static long finish_copy(long pid) {
  race_on_fork_unlock();
  if (pid == 0)
    rz_become_child();
  return pid;
}

#if __GLIBC_PREREQ(2, 34)
RZ_INTERCEPT(pid_t, _Fork, void) {
  rz_ensure_ready();
  race_on_fork_lock_innermost();
  return (pid_t)finish_copy(RZ_REAL(_Fork)());
}
#endif

static bool copies_process(long number, long first_argument) {
  enum { CLONE3 = 435 }; // older headers lack it
  uint64_t flags = first_argument;
  if (number == CLONE3 && rz_read_memory(&flags, first_argument, sizeof flags) < sizeof flags)
    return false;
  return number == SYS_fork || ((number == SYS_clone || number == CLONE3) && makes_copy(flags));
}

// Some libraries close descriptors this way, so as not to be cancelled.
static void announce_closing(long number, unsigned a, unsigned b, unsigned flags) {
  enum { CLOSE_RANGE = 436 };
  if (number == SYS_close)
    rz_on_descriptor_release((int)a);
  if (number == SYS_close || (number == CLOSE_RANGE && !flags))
    rz_on_descriptors_closing("syscall", a, number == SYS_close ? a : b);
  if (number == SYS_dup2 || number == SYS_dup3)
    rz_on_descriptor_replaced("syscall", (int)b);
}

RZ_INTERCEPT(long, syscall, long number, long a, long b, long c, long d, long e, long f) {
  rz_ensure_ready();
  announce_closing(number, a, b, c);
  if (RZ_LIKELY(!copies_process(number, a)))
    return RZ_REAL(syscall)(number, a, b, c, d, e, f);
  race_on_fork_lock_innermost();
  return finish_copy(RZ_REAL(syscall)(number, a, b, c, d, e, f));
}

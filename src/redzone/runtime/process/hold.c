#include "process/hold.h"

#include "process/thread.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <time.h>

// glibc keeps this signal for setuid, and so lets no program block it or wait for it. Its own
// handler ignores one that was sent by sigqueue, should ours arrive late.
enum { STOP_SIGNAL = 33, PATIENCE_MS = 1000 };

struct kernel_sigaction {
  void (*handler)(int number, siginfo_t *info, void *context);
  unsigned long flags;
  void (*restorer)(void);
  uint64_t mask;
};

static struct kernel_sigaction libc_action;
static atomic_bool program_is_exiting;

static struct timespec from_ms(long milliseconds) {
  return (struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000};
}

// Each hold is answered afresh, since a thread that the last one stopped may be about to run on.
static void answer_hold(int hold) {
  if (rz_self)
    RZ_STORE(rz_self->last_hold, hold);
  long tid = RZ_SYSCALL(gettid);
  RZ_FOR_EACH_ENDED(ended) {
    if (RZ_LOAD(ended->tid) == tid)
      RZ_STORE(ended->last_hold, hold);
  }
}

static void wait_out_holds(void) {
  if (rz_self)
    RZ_STORE(rz_self->stopped_at, rz_stack_pointer());
  for (int hold; (hold = RZ_LOAD(rz_hold)); rz_wait(&rz_hold, hold))
    answer_hold(hold);
  if (rz_self)
    RZ_STORE(rz_self->stopped_at, 0);
}

// False if no other hold comes soon.
static bool await_next_hold(void) {
  struct timespec patience = from_ms(PATIENCE_MS);
  RZ_SYSCALL(futex, &rz_hold, FUTEX_WAIT_PRIVATE, 0, &patience);
  return RZ_LOAD(rz_hold);
}

static void hold_still(int number, siginfo_t *info, void *context) {
  if (info->si_code != SI_QUEUE) {
    libc_action.handler(number, info, context);
    return;
  }
  if (rz_self)
    rz_self->interrupted_at = rz_context_sp(context) - RZ_STACK_SLACK;
  do
    wait_out_holds();
  while (program_is_exiting && rz_context_result(context) == -EINTR && await_next_hold());
}

static bool is_at_large(const struct rz_thread *thread) {
  return thread != rz_self && RZ_LOAD(thread->state) == RZ_THREAD_RUNNING && thread->tid &&
         RZ_LOAD(thread->last_hold) != rz_hold && !rz_ask_is_asleep(thread);
}

// False if there is no such thread.
static bool signal_thread(int tid) {
  siginfo_t info = {.si_signo = STOP_SIGNAL, .si_code = SI_QUEUE};
  return RZ_SYSCALL(rt_tgsigqueueinfo, RZ_SYSCALL(getpid), tid, STOP_SIGNAL, &info) != -ESRCH;
}

// Returns how many threads have yet to stop.
static size_t signal_threads(void) {
  size_t count = 0;
  RZ_FOR_EACH_THREAD (thread) {
    count += is_at_large(thread) && signal_thread(thread->tid);
  }
  long own_tid = RZ_SYSCALL(gettid);
  RZ_FOR_EACH_ENDED(ended) {
    int tid = RZ_LOAD(ended->tid);
    if (!tid || RZ_LOAD(ended->last_hold) == rz_hold)
      continue;
    if (tid != own_tid && signal_thread(tid))
      count++;
    else
      atomic_compare_exchange_strong(&ended->tid, &tid, 0);
  }
  return count;
}

static void announce_hold(int hold) {
  RZ_STORE(rz_hold, hold);
  atomic_thread_fence(memory_order_seq_cst);
  rz_wake(&rz_hold, INT32_MAX);
}

bool rz_threads_stop(long patience_ms) {
  static int holds;
  holds = holds % INT32_MAX + 1;
  announce_hold(holds);
  struct kernel_sigaction action = {0};
  if (RZ_SYSCALL(rt_sigaction, STOP_SIGNAL, NULL, &action, sizeof action.mask) != 0)
    return !RZ_LOAD(rz_threads)->next;
  if (!(action.flags & SA_SIGINFO))
    return true; // libc installs its handler with the second thread
  if (action.handler != hold_still) {
    libc_action = action;
    action.handler = hold_still;
    action.flags &= ~SA_ONSTACK;
    action.mask = UINT64_MAX;
    RZ_SYSCALL(rt_sigaction, STOP_SIGNAL, &action, NULL, sizeof action.mask);
  }
  for (long wait = 1; signal_threads(); wait *= 2) {
    if (wait >= patience_ms)
      return false;
    struct timespec time = from_ms(wait);
    RZ_SYSCALL(nanosleep, &time, NULL);
  }
  return true;
}

bool rz_thread_is_at_large(uint16_t short_id) {
  RZ_FOR_EACH_THREAD (thread) {
    if (thread->short_id == short_id && is_at_large(thread))
      return true;
  }
  return false;
}

void rz_threads_resume(bool is_exiting) {
  program_is_exiting = is_exiting;
  announce_hold(0);
}

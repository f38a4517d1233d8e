// Puts off the signals that reach a thread while it is in the runtime.
//
// A handler must not run while its thread is in the runtime: it may need a stripe that the thread
// holds. So ours stands before each of the program's, and sends such a signal again, blocked. The
// kernel then delivers it as soon as the thread has left.
#include "base/real.h"
#include "checkers/race/horizon.h"
#include "checkers/race/thread_state.h"
#include "libc/effects/dispositions.h"
#include "process/start.h"

#include <signal.h>

RZ_THREAD_LOCAL _Atomic uint64_t rz_waiting_signals;

// As the program gave them. A handler of one argument ignores the other two.
static struct handler {
  void (*_Atomic function)(int, siginfo_t *, void *);
  bool wants_info;
} handlers[NSIG];

static void run_handler(int number, siginfo_t *info, void *context);

static uint64_t signal_bit(int number) { return (uint64_t)1 << (number - 1); }

static void change_mask(int how, uint64_t signals) {
  RZ_SYSCALL(rt_sigprocmask, how, &signals, NULL, sizeof signals);
}

void rz_signals_resume(void) { change_mask(SIG_UNBLOCK, atomic_exchange(&rz_waiting_signals, 0)); }

RZ_INTERCEPT(int, sigaction, int number, const struct sigaction *action, struct sigaction *old) {
  rz_ensure_ready();
  if (number <= 0 || number >= NSIG)
    return RZ_REAL(sigaction)(number, action, old);
  SETS_ACTION(number, action);
  struct handler before = {handlers[number].function, handlers[number].wants_info};
  struct sigaction ours;
  if (action && action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN &&
      action->sa_sigaction != run_handler) {
    if (!rz_is_runtime_code((uintptr_t)action->sa_handler))
      rz_may_handle_signals = true;
    rz_release(RZ_KEY_SIGNAL(number));
    handlers[number].function = action->sa_sigaction;
    handlers[number].wants_info = action->sa_flags & SA_SIGINFO;
    ours = *action;
    ours.sa_sigaction = run_handler;
    ours.sa_flags |= SA_SIGINFO;
    action = &ours;
  }
  int result = RZ_REAL(sigaction)(number, action, old);
  if (result == 0 && old && old->sa_sigaction == run_handler) {
    old->sa_sigaction = before.function;
    old->sa_flags &= before.wants_info ? ~0 : ~SA_SIGINFO;
  }
  GAVE_ACTION(old);
  return result;
}

// These differ in the flags that they choose, so libc's own acts first.
#define INSTALL_BY(name) \
  rz_ensure_ready(); \
  SETS_HANDLER(number); \
  rz_release(RZ_KEY_SIGNAL(number)); \
  sighandler_t result = stand_before(number, RZ_REAL(name)(number, to)); \
  GAVE_HANDLER; \
  return result

static sighandler_t stand_before(int number, sighandler_t old) {
  if ((void *)old == (void *)run_handler)
    old = (sighandler_t)(void *)handlers[number].function;
  struct sigaction action;
  if (old != SIG_ERR && RZ_REAL(sigaction)(number, NULL, &action) == 0)
    rz_own_sigaction(number, &action, NULL);
  return old;
}

RZ_INTERCEPT(sighandler_t, signal, int number, sighandler_t to) { INSTALL_BY(signal); }
RZ_INTERCEPT(sighandler_t, bsd_signal, int number, sighandler_t to) { INSTALL_BY(bsd_signal); }
RZ_INTERCEPT(sighandler_t, ssignal, int number, sighandler_t to) { INSTALL_BY(ssignal); }
RZ_INTERCEPT(sighandler_t, __sysv_signal, int number, sighandler_t to) {
  INSTALL_BY(__sysv_signal);
}
RZ_INTERCEPT(sighandler_t, sysv_signal, int number, sighandler_t to) { INSTALL_BY(sysv_signal); }
RZ_INTERCEPT(sighandler_t, sigset, int number, sighandler_t to) { INSTALL_BY(sigset); }

// The thread cannot go on to become idle without the handler.
static bool cannot_wait(int number, const siginfo_t *info) {
  uint64_t faults = signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGFPE) |
                    signal_bit(SIGILL) | signal_bit(SIGTRAP) | signal_bit(SIGSYS);
  return number == SIGABRT || (faults & signal_bit(number) && info->si_code > 0);
}

static void send_again(int number, siginfo_t *info) {
  struct sigaction action;
  if (RZ_REAL(sigaction)(number, NULL, &action) == 0 && action.sa_flags & SA_RESETHAND) {
    action.sa_sigaction = run_handler;
    RZ_REAL(sigaction)(number, &action, NULL);
  }
  change_mask(SIG_BLOCK, signal_bit(number));
  RZ_SYSCALL(rt_tgsigqueueinfo, RZ_SYSCALL(getpid), RZ_SYSCALL(gettid), number, info);
}

static void run_handler(int number, siginfo_t *info, void *context) {
  unsigned long *mask_on_return = &((ucontext_t *)context)->uc_sigmask.__val[0];
  if (rz_in_runtime && !cannot_wait(number, info)) {
    *mask_on_return |= signal_bit(number);
    rz_waiting_signals |= signal_bit(number);
    send_again(number, info);
    return;
  }
  if (!rz_in_runtime) // it may have been just about to resume them
    *mask_on_return &= ~atomic_exchange(&rz_waiting_signals, 0);
  void (*function)(int, siginfo_t *, void *) = handlers[number].function;
  struct rz_delivery delivery = {.number = number,
                                 .handler = function,
                                 .return_address = (uintptr_t)__builtin_return_address(0),
                                 .is_fault = cannot_wait(number, info),
                                 .context = context};
  // What the interrupted code has asked to be ignored does not cover the handler.
  int interrupted = rz_ignore_depth;
  rz_ignore_depth = 0;
  rz_acquire(RZ_KEY_SIGNAL(number));
  rz_on_handler_begin(&delivery);
  function(number, info, context);
  rz_on_handler_end(&delivery);
  rz_ignore_depth = interrupted;
}

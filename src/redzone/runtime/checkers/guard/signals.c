#include "checkers/guard/signals.h"

#include "base/faults.h"
#include "base/real.h"
#include "checkers/guard/report.h"
#include "process/trace.h"

#include <errno.h>

static bool is_in_front;

// The program's action. A new one is written beside the old, which a handler may be reading.
static struct sigaction program_actions[4];
static atomic_uint actions_set;

static struct sigaction program_action(void) {
  return program_actions[RZ_LOAD(actions_set) % RZ_COUNT(program_actions)];
}

static bool has_handler(const struct sigaction *action) {
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void on_fault(int number, siginfo_t *info, void *context);
static int stand_in_for(const struct sigaction *action);

RZ_INTERCEPT(int, sigaction, int number, const struct sigaction *action, struct sigaction *old) {
  if (number != SIGSEGV || !is_in_front)
    return RZ_REAL_AT_ANY_TIME(sigaction)(number, action, old);
  struct sigaction before = program_action();
  int result = action ? stand_in_for(action) : 0;
  if (old)
    *old = before;
  return result;
}

// Ours runs under the program's mask, and on its stack.
static int stand_in_for(const struct sigaction *action) {
  struct sigaction ours = *action;
  program_actions[(actions_set + 1) % RZ_COUNT(program_actions)] = ours;
  actions_set++;
  if (ours.sa_handler != SIG_IGN) { // which must outlast an exec
    ours.sa_flags = (ours.sa_flags | SA_SIGINFO) & ~(int)SA_RESETHAND;
    ours.sa_sigaction = on_fault;
  }
  return RZ_REAL_AT_ANY_TIME(sigaction)(SIGSEGV, &ours, NULL);
}

#define INSTALLING(name, flags) \
  RZ_INTERCEPT(sighandler_t, name, int number, sighandler_t handler) { \
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)(flags)}; \
    if (number != SIGSEGV || !is_in_front || handler == SIG_ERR) \
      return RZ_REAL_AT_ANY_TIME(name)(number, handler); \
    return rz_own_sigaction(number, &action, &action) ? SIG_ERR : action.sa_handler; \
  }
INSTALLING(signal, SA_RESTART)
INSTALLING(__sysv_signal, SA_RESETHAND | SA_NODEFER) // what `signal` is under -std=c11

static void pass_on(struct sigaction action, siginfo_t *info, void *context) {
  if (action.sa_flags & SA_RESETHAND)
    stand_in_for(&(struct sigaction){.sa_handler = SIG_DFL});
  if (action.sa_flags & SA_SIGINFO)
    action.sa_sigaction(SIGSEGV, info, context);
  else
    action.sa_handler(SIGSEGV);
}

// A program may protect the pages of a block itself, as a collector does.
static bool is_programs_own(uintptr_t address) {
  const struct rz_guarded *slot = rz_pool_slot_near(address);
  return slot->state == RZ_LIVE && rz_range_has(slot->block, address);
}

static void on_fault(int number, siginfo_t *info, void *context) {
  rz_fault_escape();
  uintptr_t address = (uintptr_t)info->si_addr;
  bool is_fault = info->si_code > 0;
  bool is_ours = is_fault && rz_range_has(rz_pool, address) && !is_programs_own(address);
  if (is_ours) {
    int saved_errno = errno;
    rz_report_fault(address, context);
    errno = saved_errno;
    if (rz_is_recoverable() && rz_pool_open(address))
      return;
  }
  struct sigaction action = program_action();
  if (has_handler(&action))
    pass_on(action, info, context);
  if (is_ours)
    rz_guard_halt();
  if (action.sa_handler == SIG_DFL) { // a fault comes again by itself, with its address
    RZ_REAL(sigaction)(number, &action, NULL);
    if (!is_fault)
      (void)raise(number);
  }
}

void rz_faults_init(void) {
  struct sigaction current;
  is_in_front =
      RZ_REAL_AT_ANY_TIME(sigaction)(SIGSEGV, NULL, &current) == 0 && stand_in_for(&current) == 0;
}

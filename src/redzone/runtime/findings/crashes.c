#include "findings/crashes.h"

#include "base/options.h"
#include "findings/finding.h"

#include <signal.h>

static const struct deadly_signal {
  int number;
  const char *name;
  const int *is_handled;
} deadly_signals[] = {
    {SIGSEGV, "SIGSEGV", &rz_options.handle_segv},
    {SIGBUS, "SIGBUS", &rz_options.handle_sigbus},
    {SIGFPE, "SIGFPE", &rz_options.handle_sigfpe},
    {SIGILL, "SIGILL", &rz_options.handle_sigill},
    {SIGABRT, "SIGABRT", &rz_options.handle_abort},
    {SIGTRAP, "SIGTRAP", &rz_options.handle_sigtrap},
};

static bool is_stack_overflow(uintptr_t address, uintptr_t sp) {
  if (address + RZ_PAGE > sp && address < sp + 64 * RZ_KIB)
    return true;
  // A large frame moves the stack pointer far past the stack's end before it touches anything.
  struct rz_range stack = rz_self ? rz_self->stack : (struct rz_range){0, 0};
  return sp <= address && address < stack.begin && stack.begin - sp < RZ_GIB &&
         !rz_self->switches_stacks;
}

static void on_deadly_signal(int number, siginfo_t *info, void *argument) {
  rz_fault_escape();
  ucontext_t *context = argument;
  if (rz_ask_handles_fault(info, context))
    return;
  uintptr_t address = (uintptr_t)info->si_addr;
  bool has_address =
      (number == SIGSEGV || number == SIGBUS) && info->si_code > 0 && info->si_code != SI_KERNEL;
  bool was_jump = has_address && address == rz_context_pc(context);
  if (was_jump)
    rz_context_undo_call(context);
  bool overflowed = has_address && !was_jump && number == SIGSEGV &&
                    is_stack_overflow(address, rz_context_sp(context));

  uintptr_t pcs[RZ_TRACE_LIMIT] = {0};
  rz_finding_begin_at(overflowed ? "stack-overflow" : "deadly-signal",
                      rz_trace_interrupted(context, pcs), 0);
  for (size_t i = 0; i < RZ_COUNT(deadly_signals); i++)
    if (deadly_signals[i].number == number)
      rz_record_text("signal", deadly_signals[i].name);
  if (has_address) {
    uintptr_t checked = rz_ask_checked_address(address);
    rz_record_address("address", checked);
    if (was_jump)
      rz_record_text("access", "jump");
    else if (checked == address)
      rz_record_text("access", rz_context_was_write(context) ? "write" : "read");
  }
  rz_finding_end_fatally();
}

bool rz_keeps_handler(int number, const void *caller) {
  int least = rz_options.allow_user_segv_handler ? 2 : 1;
  for (size_t i = 0; i < RZ_COUNT(deadly_signals); i++)
    if (deadly_signals[i].number == number)
      return *deadly_signals[i].is_handled >= least && !rz_is_runtime_code((uintptr_t)caller);
  return false;
}

bool rz_hides_handler(sighandler_t handler, const void *caller) {
  return rz_options.cloak_sanitizer_signal_handlers &&
         (void *)handler == (void *)on_deadly_signal && !rz_is_runtime_code((uintptr_t)caller);
}

void rz_crashes_init(void) {
  struct sigaction action = {.sa_sigaction = on_deadly_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | RZ_SIGNAL_FLAGS};
  for (size_t i = 0; i < RZ_COUNT(deadly_signals); i++)
    if (*deadly_signals[i].is_handled)
      sigaction(deadly_signals[i].number, &action, NULL);
}

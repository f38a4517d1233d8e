#include "findings/exit.h"

#include "base/options.h"
#include "base/real.h"
#include "findings/finding.h"
#include "process/start.h"

#include <stdlib.h>

// Where this thread stood when it began to exit. The frames that libc then puts below are full
// of unwritten words, whose stale pointers would hide leaks.
static RZ_THREAD_LOCAL struct rz_stack_top exit_top;

typedef int main_function(int count, char **arguments, char **environment);
static main_function *program_main;

static int run_main(int count, char **arguments, char **environment) {
  int status = program_main(count, arguments, environment);
  exit_top.sp = (uintptr_t)__builtin_frame_address(0);
  if (rz_self) // any fiber whose stack lay in main's frames has ended with them
    rz_self->switches_stacks = false;
  rz_on_exit_called();
  return status;
}

RZ_INTERCEPT(int, __libc_start_main, main_function *main, int count, char **arguments, void *init,
             void *fini, void *loader_fini, void *stack_end) {
  rz_ensure_ready();
  program_main = main;
  return RZ_REAL(__libc_start_main)(run_main, count, arguments, init, fini, loader_fini, stack_end);
}

static RZ_NOINLINE void announce_exit_call(void) {
  rz_ensure_ready();
  rz_on_exit_called();
}

RZ_INTERCEPT(void, exit, int status) {
  rz_stack_top_save(&exit_top);
  announce_exit_call();
  RZ_REAL(exit)(status);
}

// These skip the leak check, but must not hide the findings that the program went on after.
static _Noreturn void exit_at_once(int status) {
  rz_findings_flush();
  rz_exit(status == 0 && rz_findings_fail_program() ? rz_failure_status() : status);
}

RZ_REPLACE(void, _exit, int status) { exit_at_once(status); }
RZ_REPLACE(void, _Exit, int status) { exit_at_once(status); }

static void at_quick_end(void *unused, int status) {
  (void)unused;
  rz_findings_flush();
  if (rz_findings_fail_program() && status == 0)
    rz_exit(rz_failure_status());
}

// glibc allows a handler to call exit, which then flushes stdio and uses the new status.
static void exit_with_failure_status(void) {
  if (rz_options.exitcode != 0)
    RZ_REAL(exit)(rz_failure_status());
}

void rz_exit_as_failed(void) {
  rz_on_ending();
  if (rz_death_callback)
    rz_death_callback();
  if (rz_options.abort_on_error == true)
    abort();
  exit_with_failure_status();
}

void rz_announce_exiting(int status, void *unused) {
  (void)status, (void)unused;
  if (!exit_top.sp) // libc called its own exit, as err() does
    rz_stack_top_save(&exit_top);
  rz_on_exiting(&exit_top);
}

static void at_exit(int status, void *unused) {
  rz_announce_exiting(status, unused);
  rz_findings_flush();
  if (rz_ask_has_failed(rz_findings_fail_program()) && status == 0)
    exit_with_failure_status();
}

void rz_exit_init(void) {
  on_exit(at_exit, NULL);
  __cxa_at_quick_exit(at_quick_end, NULL);
}

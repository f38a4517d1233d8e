// The options that help with debugging the process itself.
#include "findings/debugging.h"
#include "base/options.h"
#include "findings/finding.h"

#include <errno.h>
#include <sys/resource.h>

void rz_sleep_for_debugger(int seconds, const char *when) {
  if (!seconds)
    return;
  char buffer[RZ_DIGITS_SIZE];
  RZ_SAY("Sleeping for ", rz_digits_of(seconds, 10, buffer), " second(s) ", when);
  struct timespec left = {.tv_sec = seconds};
  while (RZ_SYSCALL(nanosleep, &left, &left) == -EINTR) {
  }
}

void rz_debugging_init(void) {
  rz_sleep_for_debugger(rz_options.sleep_before_init, "before init");
  struct rlimit limit = {0};
  if (!rz_options.disable_coredump || RZ_SYSCALL(getrlimit, RLIMIT_CORE, &limit) != 0)
    return;
  limit.rlim_cur = 0;
  RZ_SYSCALL(setrlimit, RLIMIT_CORE, &limit);
}

void findings_on_started(void) { rz_sleep_for_debugger(rz_options.sleep_after_init, "after init"); }

void findings_on_writable_code(void) {
  if (!rz_options.detect_write_exec)
    return;
  RZ_SAY("WARNING: " RZ_CLANGS_TOOL ": writable-executable page usage");
  rz_stack_print();
}

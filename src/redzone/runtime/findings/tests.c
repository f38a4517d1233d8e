#include "findings/tests.h"

#include "base/options.h"
#include "base/system.h"

#include <signal.h>

struct rz_test rz_test = {.log = ""};

// The path is not copied.
RZ_EXPORT void __redzone_begin_test(const char *log, int signal) {
  rz_test = (struct rz_test){rz_test.number + 1, log, signal};
  rz_options.keeps_status = true; // the runner chooses that
}

void rz_test_notify(void) {
  if (!rz_test.signal)
    return;
  uint64_t wanted = (uint64_t)1 << (rz_test.signal - 1);
  uint64_t blocked = 0;
  RZ_SYSCALL(rt_sigprocmask, SIG_UNBLOCK, &wanted, &blocked, sizeof wanted);
  RZ_SYSCALL(tgkill, RZ_SYSCALL(getpid), RZ_SYSCALL(gettid), rz_test.signal);
  RZ_SYSCALL(rt_sigprocmask, SIG_SETMASK, &blocked, NULL, sizeof blocked);
}

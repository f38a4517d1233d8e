#include "core/reporter.h"

#include "core/options.h"
#include "core/real.h"
#include "core/system.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HELPER_STACK = 32 * 1024, MOST_VARIABLES = 64 };

static char *reporter_environment[MOST_VARIABLES + 1];

void rz_reporter_init(char **environment) {
  // Nothing else is passed on: LD_PRELOAD and PYTHON* are meant for the program.
  static const char *const wanted[] = {
      "REDZONE_", "NO_COLOR=", "TERM=", "LANG=", "LC_ALL=", "LC_CTYPE="};
  size_t count = 0;
  for (; environment && *environment; environment++)
    for (size_t i = 0; i < RZ_COUNT(wanted); i++)
      if (rz_has_prefix(*environment, wanted[i]) && count < MOST_VARIABLES)
        reporter_environment[count++] = *environment;
}

static int execute_reporter(void *unused) {
  (void)unused;
  // The build defines this as the words of the command.
  const char *command[] = {RZ_REPORTER_COMMAND, rz_options.symbolize ? NULL : "--raw-frames", NULL};
  RZ_SYSCALL(execve, command[0], command, reporter_environment);
  return RZ_EXIT_FAILURE;
}

// Run `routine` in a process that shares our memory, and say whether it exited with 0.
static bool run_helper(int (*routine)(void *), void *argument, char *stack, int exit_signal) {
  int pid = clone(routine, stack + HELPER_STACK, CLONE_VM | CLONE_VFORK | exit_signal, argument);
  int status = -1;
  while (pid > 0 && RZ_SYSCALL(wait4, pid, &status, __WALL) == -EINTR) {
  }
  return status == 0;
}

// execve would make the reporter an ordinary child, which the program's wait could see. This
// process stands between them: it never calls execve, and ends without a signal.
static int supervise_reporter(void *argument) {
  static char *stack;
  if (!stack)
    stack = rz_private_memory(HELPER_STACK);
  const struct rz_range *records = argument;
  (void)signal(SIGCHLD, SIG_DFL);
  RZ_SYSCALL(close, STDIN_FILENO);
  RZ_SYSCALL(close_range, STDERR_FILENO + 1, ~0U, 0);
  if (RZ_SYSCALL(memfd_create, "redzone", 0) != STDIN_FILENO)
    return RZ_EXIT_FAILURE;
  rz_write_all(STDIN_FILENO, (const char *)records->begin, records->end - records->begin);
  RZ_SYSCALL(lseek, STDIN_FILENO, 0, SEEK_SET);
  RZ_SYSCALL(fcntl, STDERR_FILENO, F_SETFD, 0);
  RZ_SYSCALL(dup3, STDERR_FILENO, STDOUT_FILENO, 0);
  return run_helper(execute_reporter, NULL, stack, SIGCHLD) ? 0 : RZ_EXIT_FAILURE;
}

// `redzone run` names an open file by its descriptor and its inode, and explains what we leave
// there. The program may have closed it and reused the number.
static bool leave_for_supervisor(struct rz_range records) {
  const char *setting = rz_variable(reporter_environment, "REDZONE_RECORDS");
  int fd = (int)rz_parse_number(&setting, 10);
  struct stat file = {0};
  if (*setting != ':')
    return false;
  setting++;
  if (RZ_SYSCALL(fstat, fd, &file) != 0 || file.st_ino != rz_parse_number(&setting, 10))
    return false;
  rz_write_all(fd, (const char *)records.begin, records.end - records.begin);
  return true;
}

static void print_text(const char *text) { rz_write_all(STDERR_FILENO, text, rz_strlen(text)); }

void rz_reporter_explain(const char *kind, struct rz_range records) {
  static char *stack;
  if (!stack)
    stack = rz_private_memory(HELPER_STACK);
  // The program's handlers must not run in the helpers, which share its memory.
  uint64_t all = UINT64_MAX;
  uint64_t before;
  RZ_SYSCALL(rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
  if (!run_helper(supervise_reporter, &records, stack, 0) && !leave_for_supervisor(records)) {
    print_text("==redzone ERROR: ");
    print_text(kind);
    print_text("\nThe reporter cannot run here, so no suppressions were applied. "
               "`redzone report FILE` explains this output.\n");
    rz_write_all(STDERR_FILENO, (const char *)records.begin, records.end - records.begin);
  }
  RZ_SYSCALL(rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
}

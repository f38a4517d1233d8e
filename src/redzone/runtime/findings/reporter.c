#include "findings/reporter.h"

#include "base/options.h"
#include "base/real.h"
#include "findings/record.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HELPER_STACK = 32 * 1024, MOST_VARIABLES = 64 };

static char *reporter_environment[MOST_VARIABLES + 1];

// The reporter's last reply: a line of suppressed records, then what it wants to be told again.
#define REPLY_SIZE RZ_GIB
static struct {
  char *text;
  const char *memory;
  long pid; // a child of fork starts afresh
} reply;

static const char *reporter_memory(void) {
  return reply.pid == RZ_SYSCALL(getpid) ? reply.memory : "";
}

static bool read_reply(void) {
  if (!reply.text)
    reply.text = rz_private_memory(REPLY_SIZE);
  long size = RZ_SYSCALL(pread64, STDOUT_FILENO, reply.text, REPLY_SIZE - 1, 0);
  if (size <= 0)
    return false;
  reply.text[size] = 0;
  reply.memory = reply.text;
  while (*reply.memory)
    if (*reply.memory++ == '\n')
      break;
  return true;
}

static void write_text(int fd, const char *text) { rz_write_all(fd, text, rz_strlen(text)); }
static void write_range(int fd, struct rz_range range) {
  rz_write_all(fd, (const char *)range.begin, range.end - range.begin);
}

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

// The build defines this as the words of the command.
static const char *const reporter_command[] = {RZ_REPORTER_COMMAND, NULL};

bool rz_reporter_is_installed(void) {
  return !RZ_SYSCALL(faccessat, AT_FDCWD, reporter_command[0], X_OK);
}

static int execute_reporter(void *unused) {
  (void)unused;
  // The timer outlasts execve, and ends a reporter that hangs. The program's choices must not stop
  // it.
  uint64_t default_action[4] = {0};
  uint64_t alarm = (uint64_t)1 << (SIGALRM - 1);
  struct itimerval limit = {.it_value.tv_sec = rz_options.reporter_timeout};
  RZ_SYSCALL(rt_sigaction, SIGALRM, default_action, NULL, sizeof alarm);
  RZ_SYSCALL(rt_sigprocmask, SIG_UNBLOCK, &alarm, NULL, sizeof alarm);
  RZ_SYSCALL(setitimer, ITIMER_REAL, &limit, NULL);
  RZ_SYSCALL(execve, reporter_command[0], reporter_command, reporter_environment);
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

struct reporter_input {
  struct rz_range records; // with the settings
  const char *memory;
};

// execve would make the reporter an ordinary child, which the program's wait could see. This
// process stands between them: it never calls execve, and ends without a signal.
static int supervise_reporter(void *argument) {
  static char *stack;
  if (!stack)
    stack = rz_private_memory(HELPER_STACK);
  const struct reporter_input *input = argument;
  (void)signal(SIGCHLD, SIG_DFL);
  RZ_SYSCALL(dup3, rz_report_fd, STDERR_FILENO, 0);
  RZ_SYSCALL(fcntl, STDERR_FILENO, F_SETFD, 0);
  RZ_SYSCALL(close, STDIN_FILENO);
  RZ_SYSCALL(close, STDOUT_FILENO);
  RZ_SYSCALL(close_range, STDERR_FILENO + 1, ~0U, 0);
  for (int fd = STDIN_FILENO; fd <= STDOUT_FILENO; fd++)
    if (RZ_SYSCALL(memfd_create, "redzone", 0) != fd)
      return RZ_EXIT_FAILURE;
  if (RZ_SYSCALL(fcntl, STDERR_FILENO, F_GETFD) < 0) // a log can do without stderr
    RZ_SYSCALL(memfd_create, "redzone", 0);
  write_range(STDIN_FILENO, input->records);
  write_text(STDIN_FILENO, input->memory);
  RZ_SYSCALL(lseek, STDIN_FILENO, 0, SEEK_SET);
  return run_helper(execute_reporter, NULL, stack, SIGCHLD) && read_reply() ? 0 : RZ_EXIT_FAILURE;
}

// `redzone run` and `test` name an open file by its descriptor and its inode, and explain what we
// leave there. The program may have closed it and reused the number.
static bool leave_for_supervisor(struct rz_range records) {
  const char *setting = rz_variable(reporter_environment, "REDZONE_RECORDS");
  int fd = (int)rz_parse_number(&setting, 10);
  struct stat file = {0};
  if (*setting != ':')
    return false;
  setting++;
  if (RZ_SYSCALL(fstat, fd, &file) != 0 || file.st_ino != rz_parse_number(&setting, 10))
    return false;
  write_range(fd, records);
  return true;
}

// LOG_PATH.PID, or an empty string.
static const char *log_name(void) {
  static char name[RZ_PATH_SIZE + 16];
  size_t length = rz_strlen(rz_files.log);
  rz_memcpy(name, rz_files.log, length + 1);
  if (length) {
    name[length++] = '.';
    long pid = RZ_SYSCALL(getpid);
    for (long rest = pid; rest; rest /= 10)
      length++;
    name[length] = 0;
    for (; pid; pid /= 10)
      name[--length] = (char)('0' + pid % 10);
  }
  return name;
}

// `redzone test` names a file for all the findings of one test, wherever else they go.
static void leave_for_test(struct rz_range records) {
  const char *path = rz_variable(reporter_environment, "REDZONE_TEST_LOG");
  int fd = (int)RZ_SYSCALL(openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (fd < 0)
    return;
  write_range(fd, records);
  RZ_SYSCALL(close, fd);
}

static void print_unexplained(const char *kind, struct rz_range records, const char *log,
                              const char *excuse) {
  int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;
  int opened = (int)RZ_SYSCALL(openat, AT_FDCWD, log, flags, 0666);
  if (opened < 0 && records.begin != records.end && leave_for_supervisor(records))
    return;
  leave_for_test(records);
  int fd = opened < 0 ? rz_report_fd : opened;
  if (records.begin != records.end) {
    bool is_race = rz_has_prefix(kind, "data-race");
    write_text(fd, is_race ? "==redzone WARNING: " : "==redzone ERROR: ");
    write_text(fd, is_race ? "data race" : kind);
    write_text(fd, excuse);
    write_text(fd, "`redzone report FILE` explains this output.\n");
    write_range(fd, records);
  }
  if (opened >= 0)
    RZ_SYSCALL(close, opened);
}

void rz_reporter_bypass(const char *kind) {
  print_unexplained(kind, rz_records_take(), log_name(), "\n");
}

static void record_settings(const char *log, bool is_last) {
  rz_record_line();
  rz_record_flag("symbolize", rz_options.symbolize);
  rz_record_flag("is_last", is_last);
  rz_record_flag("shows_repeats", rz_options.shows_repeats);
  rz_record_text("log", log);
  rz_record_flag("wants_asan_format", rz_files.log_is_clangs);
  rz_record_open("suppressions", '[');
  for (size_t i = 0; i < rz_files.suppression_count; i++)
    rz_record_text(NULL, rz_files.suppressions[i]);
  rz_record_close(']');
  rz_record_text("default_suppressions", rz_files.default_suppressions ?: "");
  rz_record_end();
}

const char *rz_reporter_explain(const char *kind, bool is_last) {
  static char *stack;
  if (!stack)
    stack = rz_private_memory(HELPER_STACK);
  const char *log = log_name();
  size_t size = rz_records_size();
  record_settings(log, is_last);
  struct reporter_input input = {rz_records_take(), reporter_memory()};
  // The program's handlers must not run in the helpers, which share its memory.
  uint64_t all = UINT64_MAX;
  uint64_t before;
  RZ_SYSCALL(rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
  bool is_explained = run_helper(supervise_reporter, &input, stack, 0);
  if (is_explained) {
    reply.pid = RZ_SYSCALL(getpid);
  } else {
    if (rz_reporter_is_holding()) // as JSON, which `redzone report` reads
      write_text(rz_report_fd, reply.memory);
    reply.pid = 0;
    print_unexplained(kind, (struct rz_range){input.records.begin, input.records.begin + size}, log,
                      "\nThe reporter cannot run here, so no suppressions were applied. ");
  }
  RZ_SYSCALL(rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
  return is_explained && reply.text[0] != '\n' ? reply.text : NULL;
}

bool rz_reporter_is_holding(void) { return reply.pid && *reporter_memory() == '{'; }

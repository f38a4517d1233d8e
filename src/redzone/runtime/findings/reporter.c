// Chooses the reader: the reporter, else the command that runs the program, else a log or stderr.
#include "findings/reporter.h"

#include "base/options.h"
#include "findings/handover.h"
#include "findings/json.h"
#include "findings/output.h"
#include "findings/own_stack.h"
#include "findings/plain.h"
#include "findings/tests.h"
#include "findings/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_VARIABLES = 64 };

static char *reporter_environment[MOST_VARIABLES + 1];

void rz_reporter_init(char **environment) {
  // Nothing else is passed on: LD_PRELOAD and PYTHON* are meant for the program.
  static const char *const wanted[] = {
      "REDZONE_FORMAT=", "REDZONE_",  "NO_COLOR=", "TERM=", "LANG=",
      "LC_ALL=",         "LC_CTYPE=", "PATH=",     "HOME=", "XDG_CACHE_HOME="};
  // Whoever starts a set-uid program must not choose what it runs.
  size_t trusted = getauxval(AT_SECURE) ? 1 : RZ_COUNT(wanted);
  size_t count = 0;
  for (; environment && *environment && count < MOST_VARIABLES; environment++)
    for (size_t i = 0; i < trusted; i++)
      if (rz_has_prefix(*environment, wanted[i])) {
        reporter_environment[count++] = *environment;
        break;
      }
  if (rz_text_equals(rz_variable(reporter_environment, "REDZONE_SYMBOLIZE"), "0"))
    rz_options.symbolize = false;
}

static void append_raw_records(int fd) {
  rz_output_begin(fd, false);
  rz_json_records(rz_records());
  rz_output_flush();
}

// `redzone run` and `test` name an open file by its descriptor and its inode, and explain what we
// leave there. The program may have closed it and reused the number.
static bool leave_for_supervisor(void) {
  const char *setting = rz_variable(reporter_environment, "REDZONE_RECORDS");
  int fd = (int)rz_parse_number(&setting, 10);
  struct stat file = {0};
  if (*setting != ':')
    return false;
  setting++;
  if (RZ_SYSCALL(fstat, fd, &file) != 0 || file.st_ino != rz_parse_number(&setting, 10))
    return false;
  append_raw_records(fd);
  return true;
}

// `redzone test` names a file for all the findings of one test, wherever else they go.
static const char *log_of_test(void) {
  return *rz_test.log ? rz_test.log : rz_variable(reporter_environment, "REDZONE_TEST_LOG");
}

static void leave_for_test(void) {
  const char *path = log_of_test();
  int fd = *path ? (int)RZ_SYSCALL(openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  if (fd < 0)
    return;
  append_raw_records(fd);
  RZ_SYSCALL(close, fd);
}

// It makes the folders if need be. Negative if there is no log, or it is out of reach.
static int open_log(void) {
  char *name = rz_log_name();
  int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;
  int fd = *name ? (int)RZ_SYSCALL(openat, AT_FDCWD, name, flags, 0666) : -1;
  if (fd != -ENOENT)
    return fd;
  for (char *c = name + 1; *c; c++)
    if (*c == '/') {
      *c = 0;
      RZ_SYSCALL(mkdirat, AT_FDCWD, name, 0777);
      *c = '/';
    }
  return (int)RZ_SYSCALL(openat, AT_FDCWD, name, flags, 0666);
}

void rz_reporter_bypass(void) {
  if (!rz_records())
    return;
  int log = open_log();
  if (log >= 0 || *rz_test.log || !leave_for_supervisor()) {
    leave_for_test();
    rz_output_begin(log < 0 ? rz_report_fd : log, false);
    rz_plain_report(rz_records());
  }
  if (log >= 0)
    RZ_SYSCALL(close, log);
  rz_records_clear();
}

// To start Python takes longer than AFL++ waits, and libFuzzer would do so for each try at making a
// crash's input smaller. Nobody reads those reports.
#define PLAIN_REPORTS "REDZONE_PLAIN"

__attribute__((constructor)) static void notice_minimising(int count, char **arguments) {
  for (int i = 1; i < count; i++)
    if (rz_text_equals(arguments[i], "-minimize_crash=1") ||
        rz_text_equals(arguments[i], "-cleanse_crash=1"))
      setenv(PLAIN_REPORTS, "1", false);
}

static bool is_worth_explaining(void) {
  enum { NULL_DEVICE = 0x103 };
  if (rz_text_equals(rz_variable(reporter_environment, PLAIN_REPORTS), "1"))
    return false;
  struct stat file = {0};
  return *rz_log_name() || *log_of_test() || rz_options.symbolize ||
         RZ_SYSCALL(fstat, rz_report_fd, &file) != 0 || !S_ISCHR(file.st_mode) ||
         file.st_rdev != NULL_DEVICE;
}

void rz_reporter_explain(bool is_last) {
  uint64_t mask = rz_signals_hold(); // a handler's finding would come in the middle of this one
  if (is_worth_explaining() && rz_handover(reporter_environment, rz_log_name(), is_last))
    rz_records_clear();
  else
    rz_reporter_bypass();
  rz_signals_restore(mask);
}

// execve makes a process an ordinary child, so a go-between starts the reporter. That one shares
// our memory, never calls execve, and ends without a signal.
#include "findings/reporter_process.h"

#include "base/options.h"
#include "findings/reporter.h"
#include "findings/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HELPER_STACK = 32 * 1024, REPORTERS_STREAM = 3 };

// glibc's own name for clone, which nobody intercepts.
int __clone(int (*routine)(void *), void *stack_top, int flags, void *argument, ...);

struct reporter_launch {
  const char *const *command;
  char **environment;
  int socket; // the reporter's end
  bool stays; // whether the go-between waits for the reporter
  atomic_int pid;
  _Alignas(16) char stacks[2][HELPER_STACK];
};

static struct {
  struct reporter_launch *launch; // null if there is no reporter
  long owner;
  int go_between; // 0 once it has ended
  int socket;
  uint64_t inode; // the program may close the socket, and reuse its number
} reporter_link;

static bool is_accessible(const char *path, int access) {
  return !RZ_SYSCALL(faccessat, AT_FDCWD, path, access);
}

// The installation that built the program or, if that is gone, the first on PATH.
static const char *const *find_reporter(char **environment) {
  static const char *const recorded[] = {RZ_REPORTER_COMMAND, NULL}; // Python, -I, script, ...
  static char path[RZ_PATH_SIZE];
  static const char *const on_path[] = {path, "--reporter", NULL};
  if (is_accessible(recorded[0], X_OK) && is_accessible(recorded[2], R_OK))
    return recorded;
  for (const char *folder = rz_variable(environment, "PATH"), *end; *folder;
       folder = end + (*end != 0)) {
    end = rz_text_until(folder, ':');
    size_t length = end - folder;
    if (*folder != '/' || length + sizeof "/redzone" > sizeof path)
      continue;
    rz_memcpy(path, folder, length);
    rz_memcpy(path + length, "/redzone", sizeof "/redzone");
    if (is_accessible(path, X_OK))
      return on_path;
  }
  return NULL;
}

static void close_descriptors_from(int first) {
  enum { CLOSE_RANGE = 436, MOST_DESCRIPTORS = 1 << 20 }; // older headers lack the first
  struct rlimit limit = {0};
  if (rz_syscall6(CLOSE_RANGE, first, ~0U, 0, 0, 0, 0) == 0)
    return;
  RZ_SYSCALL(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
  for (size_t fd = first; fd < rz_min(limit.rlim_cur, MOST_DESCRIPTORS); fd++)
    RZ_SYSCALL(close, fd);
}

static int execute_reporter(void *argument) {
  const struct reporter_launch *launch = argument;
  RZ_SYSCALL(setsid); // a signal to the program's group must not take held findings with it
  RZ_SYSCALL(execve, launch->command[0], launch->command, launch->environment);
  return RZ_EXIT_FAILURE;
}

// It runs beside the thread that started it, and on that thread's variables: only system calls.
static int run_go_between(void *argument) {
  struct reporter_launch *launch = argument;
  uint64_t default_action[4] = {0};
  RZ_SYSCALL(rt_sigaction, SIGCHLD, default_action, NULL, sizeof(uint64_t));
  long socket = RZ_SYSCALL(fcntl, launch->socket, F_DUPFD, REPORTERS_STREAM + 1);
  RZ_SYSCALL(close, launch->socket);
  if (RZ_SYSCALL(dup3, rz_report_fd, REPORTERS_STREAM, 0) == -EBADF)
    RZ_SYSCALL(close, REPORTERS_STREAM);
  RZ_SYSCALL(fcntl, REPORTERS_STREAM, F_SETFD, 0);
  RZ_SYSCALL(dup3, socket, STDIN_FILENO, 0);
  RZ_SYSCALL(dup3, socket, STDOUT_FILENO, 0);
  close_descriptors_from(REPORTERS_STREAM + 1);
  // If it fails, our own report is of more use than its complaints.
  RZ_SYSCALL(close, STDERR_FILENO);
  RZ_SYSCALL(memfd_create, "redzone", 0);
  if (socket < 0)
    return RZ_EXIT_FAILURE;
  int pid = __clone(execute_reporter, launch->stacks[1] + HELPER_STACK,
                    CLONE_VM | CLONE_VFORK | SIGCHLD, launch);
  RZ_STORE(launch->pid, pid);
  close_descriptors_from(0);
  while (pid > 0 && launch->stays && RZ_SYSCALL(wait4, pid, NULL, 0) == -EINTR) {
  }
  return 0;
}

static void reap_go_between(int flags) {
  while (reporter_link.go_between > 0 &&
         RZ_SYSCALL(wait4, reporter_link.go_between, NULL, __WALL | flags) == -EINTR) {
  }
  reporter_link.go_between = 0;
}

// An orphan would become the child of such a process after all.
static bool adopts_orphans(void) {
  int is_subreaper = 0;
  RZ_SYSCALL(prctl, PR_GET_CHILD_SUBREAPER, &is_subreaper);
  return is_subreaper || RZ_SYSCALL(getpid) == 1;
}

// Out of the way, since programs count on getting the lowest free number.
static int move_descriptor_up(int fd) {
  for (int lowest = 1000; lowest > STDERR_FILENO; lowest /= 2) {
    int moved = (int)RZ_SYSCALL(fcntl, fd, F_DUPFD_CLOEXEC, lowest);
    if (moved >= 0) {
      RZ_SYSCALL(close, fd);
      return moved;
    }
  }
  return fd;
}

static void keep_reporter_socket(int socket) {
  struct timeval patience = {.tv_sec = rz_options.reporter_timeout};
  struct stat status = {0};
  RZ_SYSCALL(setsockopt, socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  RZ_SYSCALL(setsockopt, socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  reporter_link.socket = socket;
  reporter_link.inode = RZ_SYSCALL(fstat, socket, &status) ? 0 : status.st_ino;
}

int rz_reporter_process_start(char **environment, bool is_brief) {
  const char *const *command = find_reporter(environment);
  int ends[2] = {-1, -1};
  if (!command || RZ_SYSCALL(socketpair, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return -1;
  keep_reporter_socket(move_descriptor_up(ends[0]));
  // An earlier go-between may still be on its stack.
  struct reporter_launch *launch = rz_private_memory(sizeof *launch);
  launch->command = command;
  launch->environment = environment;
  launch->socket = move_descriptor_up(ends[1]);
  launch->stays = is_brief || adopts_orphans();
  reporter_link.owner = RZ_SYSCALL(getpid);
  reporter_link.launch = launch;
  // A debugger would take it for a thread. An emulator refuses these flags.
  reporter_link.go_between =
      __clone(run_go_between, launch->stacks[0] + HELPER_STACK, CLONE_VM | CLONE_UNTRACED, launch);
  RZ_SYSCALL(close, launch->socket);
  if (reporter_link.go_between < 0) {
    rz_reporter_process_disown();
    return -1;
  }
  if (!launch->stays)
    reap_go_between(0);
  return reporter_link.socket;
}

static bool has_reporter_socket(void) {
  struct stat status = {0};
  return reporter_link.launch && !RZ_SYSCALL(fstat, reporter_link.socket, &status) &&
         S_ISSOCK(status.st_mode) && status.st_ino == reporter_link.inode;
}

void rz_reporter_process_disown(void) {
  if (has_reporter_socket())
    RZ_SYSCALL(close, reporter_link.socket);
  reporter_link.launch = NULL;
}

int rz_reporter_process_socket(void) {
  bool is_ours = reporter_link.owner == RZ_SYSCALL(getpid);
  if (is_ours && has_reporter_socket())
    return reporter_link.socket;
  if (is_ours)
    reap_go_between(WNOHANG);
  rz_reporter_process_disown();
  return -1;
}

void rz_reporter_process_end(bool by_force) {
  char byte;
  int pid = RZ_LOAD(reporter_link.launch->pid);
  // Once its end is closed it has gone, and its number may be another's.
  long peeked = RZ_SYSCALL(recvfrom, reporter_link.socket, &byte, 1, MSG_PEEK | MSG_DONTWAIT);
  bool is_there = peeked > 0 || peeked == -EAGAIN;
  bool is_stuck = by_force && is_there && (pid <= 0 || RZ_SYSCALL(kill, pid, SIGKILL) != 0);
  RZ_SYSCALL(shutdown, reporter_link.socket, SHUT_RDWR);
  rz_reporter_process_disown();
  reap_go_between(is_stuck ? WNOHANG : 0);
}

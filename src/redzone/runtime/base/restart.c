// Starts the program again where the kernel has put its libraries in a range that we need.
//
// The kernel leaves room for the stack's limit above the libraries, so with no limit they lie low.
// It decides that at exec. So the program is run again under a large limit, by which it knows that
// it has been restarted, and then gets its own back.
#include "base/restart.h"

#include "base/system.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define RESTART_STACK_LIMIT (1024 * RZ_GIB + 7 * RZ_PAGE)

extern void *__libc_stack_end; // where the kernel left argc, and then argv and the environment

static struct rlimit stack_limit(void) {
  struct rlimit limit = {0};
  RZ_SYSCALL(getrlimit, RLIMIT_STACK, &limit);
  return limit;
}

// The path that it was run by keeps the process's name, but may be a script's.
static const char *own_program(void) {
  const char *running = "/proc/self/exe";
  const char *named = (const char *)getauxval(AT_EXECFN);
  struct stat of_running = {0};
  struct stat of_named = {0};
  if (RZ_SYSCALL(newfstatat, AT_FDCWD, running, &of_running, 0) < 0)
    return named;
  RZ_SYSCALL(newfstatat, AT_FDCWD, named, &of_named, 0);
  bool is_same = of_named.st_dev == of_running.st_dev && of_named.st_ino == of_running.st_ino;
  return is_same ? named : running;
}

void rz_restart_in_usual_layout(void) {
  if (!getauxval(AT_BASE)) // the loader was run by name, and has dropped its own arguments
    return;
  struct rlimit limit = stack_limit();
  long persona = RZ_SYSCALL(personality, UINT32_MAX);
  bool is_bottom_up = persona > 0 && persona & ADDR_COMPAT_LAYOUT; // as by `setarch -L`
  if (limit.rlim_cur <= RESTART_STACK_LIMIT && !is_bottom_up)
    return;
  if (is_bottom_up && RZ_SYSCALL(personality, persona & ~ADDR_COMPAT_LAYOUT) < 0)
    return;
  limit.rlim_cur = rz_min(limit.rlim_cur, RESTART_STACK_LIMIT);
  if (RZ_SYSCALL(setrlimit, RLIMIT_STACK, &limit) < 0)
    return;
  const long *count = __libc_stack_end;
  RZ_SYSCALL(execve, own_program(), count + 1, count + 1 + *count + 1);
}

void rz_restart_finish(void) {
  struct rlimit limit = stack_limit();
  if (limit.rlim_cur != RESTART_STACK_LIMIT)
    return;
  limit.rlim_cur = limit.rlim_max;
  RZ_SYSCALL(setrlimit, RLIMIT_STACK, &limit);
  // glibc has taken our limit as the size of a thread's stack. With no limit it chooses this.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 2 * RZ_MIB);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

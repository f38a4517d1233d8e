// However a process is copied, the child can use an atomic that another thread keeps updating.
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_long ticks;
static atomic_int stop;
static _Alignas(16) char child_stack[1 << 18];

static void *ticker(void *unused) {
  while (!stop) ticks++;
  return unused;
}

static int child(void *unused) {
  alarm(20);
  ticks++;
  _exit(0);
}

static long copy(int way) {
  if (way == 0) return clone(child, child_stack + sizeof child_stack, SIGCHLD, NULL);
  if (way == 1) return syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
#if __GLIBC_PREREQ(2, 34)
  if (way == 2) return _Fork();
#endif
  return syscall(SYS_fork);
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, ticker, NULL);
  int status = 0;
  for (int i = 0; i < 40 && status == 0; i++) {
    long pid = copy(i % 4);
    if (pid == 0) child(NULL);
    waitpid(pid, &status, 0);
  }
  stop = 1;
  pthread_join(thread, NULL);
  return status != 0;
}

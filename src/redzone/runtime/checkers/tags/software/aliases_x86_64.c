// The heap is a file in memory, mapped once for each tag.
//
// A child of fork would share that file, so it gets a copy, which is made while the other threads
// are held still. libc writes to the heap in the child before any handler of ours runs. So the
// child inherits no mapping of the heap, and makes its own at the first fault, or else in the
// handler.
#include "base/real.h"
#include "checkers/tags/storage.h"
#include "events.h"
#include "heap/spans.h"
#include "process/fork.h"
#include "process/hold.h"
#include "process/start.h"
#include "process/thread.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOWEST_DESCRIPTOR = 500 }; // out of the way of those that programs count on

static struct heap_file {
  int fd;
  ino_t inode; // the program may close the descriptor, and reuse its number
} heap_file, copy_for_child;

static struct {
  long parent;
  bool has_mapped;
  struct sigaction fault_action;
  uint64_t signal_mask;
} forking;

static ino_t inode_of(int fd) {
  struct stat file; // memset may not be called this early
  file.st_ino = 0;
  RZ_SYSCALL(fstat, fd, &file);
  return file.st_ino;
}

// Its descriptor is negative if it cannot be made.
static struct heap_file new_heap_file(void) {
  int fd = (int)RZ_SYSCALL(memfd_create, "redzone heap", MFD_CLOEXEC);
  int moved = (int)RZ_SYSCALL(fcntl, fd, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
  if (moved >= 0) {
    RZ_SYSCALL(close, fd);
    fd = moved;
  }
  RZ_SYSCALL(ftruncate, fd, RZ_HEAP_SIZE);
  return (struct heap_file){fd, inode_of(fd)};
}

static void map_heap(struct heap_file file) {
  for (uintptr_t at = RZ_HEAP_BASE; at < RZ_HEAP_BASE + RZ_HEAP_SPACE; at += RZ_HEAP_SIZE)
    if (RZ_SYSCALL(mmap, at, RZ_HEAP_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file.fd,
                   0) < 0)
      RZ_FAIL("cannot map the heap of mode tag. It needs memfd_create, a free descriptor, and "
              "memory for a copy of the heap at each fork.");
  RZ_SYSCALL(madvise, RZ_HEAP_BASE, RZ_HEAP_SPACE, MADV_DONTFORK);
  RZ_SYSCALL(madvise, RZ_HEAP_BASE, RZ_HEAP_SPACE, MADV_DONTDUMP);
  heap_file = file;
}

void rz_tags_enable(void) { map_heap(new_heap_file()); }

static bool is_still_open(struct heap_file file) { return inode_of(file.fd) == file.inode; }

// The next part from `offset` on that has been written. Reading another would allocate it.
static struct rz_range next_data(size_t offset, size_t end) {
  if (!is_still_open(heap_file))
    return (struct rz_range){offset, end};
  long begin = RZ_SYSCALL(lseek, heap_file.fd, offset, SEEK_DATA);
  if (begin < 0)
    return (struct rz_range){end, end};
  return (struct rz_range){begin, RZ_SYSCALL(lseek, heap_file.fd, begin, SEEK_HOLE)};
}

static struct heap_file copy_heap(void) {
  struct heap_file copy = new_heap_file();
  size_t end = rz_units_used * RZ_UNIT;
  for (struct rz_range part = next_data(0, end); part.begin < end;) {
    long written =
        RZ_SYSCALL(pwrite64, copy.fd, RZ_HEAP_BASE + part.begin, part.end - part.begin, part.begin);
    if (written <= 0) { // the child will say so
      RZ_SYSCALL(close, copy.fd);
      return (struct heap_file){-1, 0};
    }
    part = next_data(part.begin + written, end);
  }
  return copy;
}

static void adopt_copy(void) {
  if (forking.has_mapped)
    return;
  forking.has_mapped = true;
  if (is_still_open(heap_file))
    RZ_SYSCALL(close, heap_file.fd);
  map_heap(copy_for_child);
}

static void on_fault_in_fork(int number) {
  if (RZ_SYSCALL(getpid) != forking.parent && !forking.has_mapped)
    adopt_copy();
  else // the program's own, which will come again
    sigaction(number, &forking.fault_action, NULL);
}

// fork takes this lock after the handlers, when a thread that holds it could no longer let go.
extern void _IO_list_lock(void), _IO_list_unlock(void);
static RZ_THREAD_LOCAL bool has_locked_streams;

void tags_software_on_fork_begin(void) {
  has_locked_streams = RZ_LOAD(rz_threads)->next;
  if (has_locked_streams)
    _IO_list_lock();
}

static uint64_t bit_of_signal(int number) { return (uint64_t)1 << (number - 1); }

static void prepare_copy(void) {
  // Blocked, the SIGCHLD of a quick child would not be discarded, and would wake another thread.
  struct sigaction on_child;
  bool is_discarded = sigaction(SIGCHLD, NULL, &on_child) == 0 &&
                      (on_child.sa_handler == SIG_DFL || on_child.sa_handler == SIG_IGN);
  uint64_t blocked = ~(bit_of_signal(SIGSEGV) | (is_discarded ? bit_of_signal(SIGCHLD) : 0));
  RZ_SYSCALL(rt_sigprocmask, SIG_BLOCK, &blocked, &forking.signal_mask, sizeof blocked);
  RZ_SYSCALL(rt_sigprocmask, SIG_UNBLOCK, &(uint64_t){bit_of_signal(SIGSEGV)}, NULL,
             sizeof blocked);
  rz_threads_stop(1000);
  copy_for_child = copy_heap();
  forking.parent = RZ_SYSCALL(getpid);
  forking.has_mapped = false;
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault_in_fork}, &forking.fault_action);
}

static void finish_fork(void) {
  sigaction(SIGSEGV, &forking.fault_action, NULL);
  rz_threads_resume(false);
  RZ_SYSCALL(rt_sigprocmask, SIG_SETMASK, &forking.signal_mask, NULL, sizeof(uint64_t));
}

static void finish_in_parent(void) {
  RZ_SYSCALL(close, copy_for_child.fd);
  if (has_locked_streams) // in the child, libc has reset the lock
    _IO_list_unlock();
  finish_fork();
}

static void finish_in_child(void) {
  adopt_copy();
  finish_fork();
}

// Before any others, so that these run last before a fork and first after it.
void tags_software_on_start(char **environment) {
  pthread_atfork(prepare_copy, finish_in_parent, finish_in_child);
}

#if __GLIBC_PREREQ(2, 34)
// It would skip the handlers.
RZ_REPLACE(pid_t, _Fork, void) { return fork(); }
#endif

__attribute__((naked, noinline)) static int call_on_stack(void *argument, int (*routine)(void *),
                                                          uintptr_t top) {
  __asm__(".cfi_undefined %rip\n"
          "push %rbx; mov %rsp, %rbx; mov %rdx, %rsp\n"
          "call *%rsi\n"
          "mov %rbx, %rsp; pop %rbx; ret");
}

struct clone_request {
  int (*routine)(void *);
  void *argument;
  uintptr_t stack;
};

// The stack that the program gave may be in the heap, so the child moves to it only now.
static int begin_clone(void *request_in_copy) {
  const struct clone_request *request = request_in_copy;
  if (has_locked_streams)
    _IO_list_unlock();
  finish_in_child();
  rz_after_fork_in_child();
  return call_on_stack(request->argument, request->routine, rz_align_down(request->stack, 16));
}

// It too would skip the handlers.
RZ_INTERCEPT(int, clone, int (*routine)(void *), void *stack, int flags, void *argument,
             pid_t *parent_tid, void *tls, pid_t *child_tid) {
  rz_ensure_ready();
  // With CLONE_FILES, each side would close the descriptor that the other needs.
  if (!routine || !stack || flags & (CLONE_VM | CLONE_SETTLS | CLONE_FILES))
    return RZ_REAL(clone)(routine, stack, flags, argument, parent_tid, tls, child_tid);
  struct clone_request request = {routine, argument, (uintptr_t)stack};
  // In the child's copy of this stack, all that lies below our callees is free.
  void *first_stack = (void *)(rz_stack_pointer() - RZ_PAGE);
  rz_before_fork();
  prepare_copy();
  int pid = RZ_REAL(clone)(begin_clone, first_stack, flags, &request, parent_tid, tls, child_tid);
  finish_in_parent();
  rz_after_fork();
  return pid;
}

// mlockall, for a process that has reserved terabytes. The kernel's would try to fill them, so the
// program's mappings are locked one by one instead.
#include "base/real.h"
#include "base/system.h"
#include "events.h"
#include "process/vmas.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>

struct locking {
  bool locks;
  int flags;
  size_t total;
};

// Like the kernel, it passes over a mapping that cannot be filled.
static void lock_vma(struct rz_vma vma, void *argument) {
  struct locking *locking = argument;
  if (vma.is_reserved)
    return;
  locking->total += vma.range.end - vma.range.begin;
  if (locking->locks)
    RZ_SYSCALL(mlock2, vma.range.begin, vma.range.end - vma.range.begin, locking->flags);
}

// Returns the total size of the program's mappings, or 0 if they cannot be listed.
static size_t visit_own_mappings(bool locks, int flags) {
  struct locking locking = {locks, flags, 0};
  return rz_vmas_each(lock_vma, &locking) ? locking.total : 0;
}

// A user namespace can show the capability where the kernel does not honour it, so this asks by
// locking address space that has no memory.
static long may_lock(size_t size) {
  struct rlimit limit = {0};
  RZ_SYSCALL(getrlimit, RLIMIT_MEMLOCK, &limit);
  if (size <= limit.rlim_cur)
    return 0;
  long probe = RZ_SYSCALL(mmap, 0, size, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_LOCKED, -1, 0);
  if (probe < 0)
    return probe == -EPERM ? -EPERM : -ENOMEM;
  return RZ_SYSCALL(munmap, probe, size);
}

static long lock_all(int flags) {
  if (!(flags & MCL_CURRENT) || flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT))
    return RZ_SYSCALL(mlockall, flags);
  size_t size = visit_own_mappings(false, 0);
  long result = size ? may_lock(size) : -EAGAIN;
  if (result < 0)
    return result;
  // A call without MCL_FUTURE cancels that of an earlier one.
  result = flags & MCL_FUTURE ? RZ_SYSCALL(mlockall, flags & ~MCL_CURRENT) : RZ_SYSCALL(munlockall);
  if (result < 0)
    return result;
  return visit_own_mappings(true, flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0) ? 0 : -EAGAIN;
}

RZ_REPLACE(int, mlockall, int flags) {
  rz_on_blocking_call("mlockall");
  long result = lock_all(flags);
  if (result < 0)
    errno = (int)-result;
  return result < 0 ? -1 : 0;
}

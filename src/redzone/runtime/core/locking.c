// mlockall, for a process that has reserved terabytes. The kernel's would try to fill them, so the
// program's mappings are locked one by one instead.
#include "core/mode.h"
#include "core/real.h"
#include "core/system.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

static bool is_reserved(uintptr_t address) {
  struct rz_range own = {RZ_MODE_HAS_HEAP ? RZ_HEAP_BASE : RZ_PRIVATE_BASE,
                         RZ_PRIVATE_BASE + RZ_PRIVATE_SIZE};
  return rz_range_has(own, address) ||
         (RZ_MODE_HAS_HEAP && rz_range_has(rz_mode_reserved(), address));
}

// Returns the total size of the program's mappings, or 0 if they cannot be listed. Like the kernel,
// it passes over one that cannot be filled.
static size_t visit_own_mappings(bool locks, int lock_flags) {
  long maps = RZ_SYSCALL(openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
  char chunk[1024];
  char line[40]; // its start, "BEGIN-END "
  size_t length = 0;
  size_t total = 0;
  long size;
  while ((size = RZ_SYSCALL(read, maps, chunk, sizeof chunk)) > 0)
    for (long i = 0; i < size; i++) {
      if (length < sizeof line)
        line[length++] = chunk[i];
      if (chunk[i] != '\n')
        continue;
      length = 0;
      const char *cursor = line;
      uintptr_t begin = rz_parse_number(&cursor, 16);
      cursor++;
      uintptr_t end = rz_parse_number(&cursor, 16);
      if (is_reserved(begin))
        continue;
      total += end - begin;
      if (locks)
        RZ_SYSCALL(mlock2, begin, end - begin, lock_flags);
    }
  RZ_SYSCALL(close, maps);
  return size == 0 ? total : 0;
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
  RZ_MODE_ON_BLOCKING("mlockall");
  long result = lock_all(flags);
  if (result < 0)
    errno = (int)-result;
  return result < 0 ? -1 : 0;
}

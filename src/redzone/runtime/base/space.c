// The runtime's own address space.
#include "base/restart.h"
#include "base/system.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum { MOST_RESERVED = 16 };
struct rz_range rz_reserved[MOST_RESERVED];
size_t rz_reserved_count;

static bool has_private_space;

static void note_reserved(struct rz_range range) {
  if (rz_reserved_count == MOST_RESERVED)
    RZ_FAIL("the checkers of this mode reserve too many ranges.");
  for (size_t i = 0; i < rz_reserved_count; i++)
    if (rz_reserved[i].begin > range.begin) {
      struct rz_range later = rz_reserved[i];
      rz_reserved[i] = range;
      range = later;
    }
  rz_reserved[rz_reserved_count++] = range;
}

void rz_reserve(struct rz_range range, int protection) {
  if (getauxval(AT_PAGESZ) != RZ_PAGE)
    RZ_FAIL("this mode needs a kernel with pages of 4 KiB. Mode guard works with any.");
  size_t size = range.end - range.begin;
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  long result = RZ_SYSCALL(mmap, range.begin, size, protection, flags, -1, 0);
  if (result == -ENOMEM)
    RZ_FAIL("cannot reserve address space. A checked program needs terabytes of it, though little "
            "memory: lift `ulimit -v` and `ulimit -d`, and don't set vm.overcommit_memory to 2."
            " The kernel must give programs 47 bits of addresses.");
  if (result != (long)range.begin) {
    rz_restart_in_usual_layout();
    RZ_FAIL("the address range that redzone needs is taken. Don't combine it with another "
            "sanitizer or valgrind, and don't set vm.legacy_va_layout.");
  }
  RZ_SYSCALL(madvise, range.begin, size, MADV_DONTDUMP);
  RZ_SYSCALL(madvise, range.begin, size, MADV_NOHUGEPAGE);
  note_reserved(range);
}

void rz_keep_in_core(uintptr_t begin, size_t size) {
  RZ_SYSCALL(madvise, begin, rz_align_up(size, RZ_PAGE), MADV_DODUMP);
}

void rz_private_space_reserve(void) {
  rz_reserve((struct rz_range){RZ_PRIVATE_BASE, RZ_PRIVATE_BASE + RZ_PRIVATE_SIZE},
             PROT_READ | PROT_WRITE);
  has_private_space = true;
}

static void *map_private_memory(size_t size) {
  long begin = RZ_SYSCALL(mmap, NULL, size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (begin < 0)
    RZ_FAIL("there is no memory for a report. Lift `ulimit -v`.");
  return (void *)begin;
}

void *rz_private_memory(size_t size) {
  static atomic_size_t used;
  if (!has_private_space)
    return map_private_memory(size);
  size = rz_align_up(size, RZ_PAGE);
  size_t offset = atomic_fetch_add(&used, size);
  if (offset + size > RZ_PRIVATE_SIZE)
    RZ_FAIL("the runtime's tables are full: the program has too many threads at once.");
  return (void *)(RZ_PRIVATE_BASE + offset);
}

// Follows the calls that change the program's mappings. A new mapping starts afresh, whatever was
// known of its addresses: libc unmaps stacks and libraries without our seeing it.
#include "base/real.h"
#include "base/system.h"
#include "events.h"
#include "process/mappings.h"
#include "process/start.h"

#include <sys/mman.h>
#include <sys/shm.h>

// Empty if the kernel will refuse it.
static struct rz_range pages_at(const void *begin, size_t size) {
  uintptr_t address = rz_ask_address_of((uintptr_t)begin);
  if (address % RZ_PAGE || address >= RZ_ADDRESS_LIMIT || size >= RZ_ADDRESS_LIMIT - address)
    return (struct rz_range){0, 0};
  return (struct rz_range){address, address + rz_align_up(size, RZ_PAGE)};
}

static enum rz_mapping_kind kind_of_mapping(int protection, int flags) {
  bool is_private = (flags & MAP_TYPE) == MAP_PRIVATE;
  if (flags & MAP_ANONYMOUS && is_private && !(flags & MAP_HUGETLB))
    return protection & PROT_WRITE ? RZ_MAPPING_PRIVATE : RZ_MAPPING_RESERVED;
  return protection & PROT_WRITE && (is_private || flags & MAP_ANONYMOUS) ? RZ_MAPPING_BACKED
                                                                          : RZ_MAPPING_OTHER;
}

static void *fresh_mapping(void *begin, size_t size, enum rz_mapping_kind kind) {
  struct rz_range pages = pages_at(begin, size);
  rz_on_memory_reset(pages);
  if (pages.begin - RZ_HEAP_BASE >= RZ_HEAP_SPACE && rz_mappings_lock()) {
    rz_mappings_set(pages, kind);
    rz_mappings_unlock();
  }
  return begin;
}

// Returns what kind of mapping is about to go.
static enum rz_mapping_kind unlist_mapping(struct rz_range pages) {
  rz_on_pages_guarded(pages);
  if (!rz_mappings_lock())
    return RZ_MAPPING_OTHER;
  enum rz_mapping_kind kind = rz_mapping_kind_at(pages.begin);
  rz_mappings_set(pages, RZ_MAPPING_OTHER);
  rz_mappings_unlock();
  return kind;
}

static void *map_memory(void *at, size_t size, int protection, int flags, int fd, off_t from);
static int unmap_memory(void *begin, size_t size);

RZ_INTERCEPT(void *, mmap, void *at, size_t size, int protection, int flags, int fd, off_t from) {
  rz_on_blocking_call("mmap");
  return map_memory(at, size, protection, flags, fd, from);
}

RZ_REPLACE(void *, mmap64, void *at, size_t size, int protection, int flags, int fd, off_t from) {
  rz_on_blocking_call("mmap64");
  return map_memory(at, size, protection, flags, fd, from);
}

RZ_INTERCEPT(int, munmap, void *begin, size_t size) {
  rz_on_blocking_call("munmap");
  return unmap_memory(begin, size);
}

static void *map_memory(void *at, size_t size, int protection, int flags, int fd, off_t from) {
  rz_ensure_ready();
  if (protection & PROT_WRITE && protection & PROT_EXEC)
    rz_on_writable_code();
  if (flags & MAP_FIXED)
    unlist_mapping(pages_at(at, size));
  void *begin = RZ_REAL(mmap)(at, size, protection, flags, fd, from);
  fresh_mapping(begin, size, kind_of_mapping(protection, flags));
  if (protection & PROT_WRITE)
    rz_on_mapped("mmap", pages_at(begin, size), __builtin_frame_address(0));
  return begin;
}

static int unmap_memory(void *begin, size_t size) {
  rz_ensure_ready();
  unlist_mapping(pages_at(begin, size));
  rz_on_memory_reset(pages_at(begin, size));
  return RZ_REAL(munmap)(begin, size);
}

RZ_INTERCEPT(void *, mremap, void *old, size_t old_size, size_t size, int flags, void *to) {
  rz_ensure_ready();
  rz_on_blocking_call("mremap");
  struct rz_range before = pages_at(old, old_size);
  enum rz_mapping_kind kind = unlist_mapping(before);
  if (flags & MREMAP_FIXED)
    unlist_mapping(pages_at(to, size));
  void *begin = RZ_REAL(mremap)(old, old_size, size, flags, to);
  // What stays in place keeps what is known of it.
  struct rz_range now = begin == MAP_FAILED ? before : pages_at(begin, size);
  size_t kept = now.begin == before.begin ? rz_min(now.end, before.end) - now.begin : 0;
  rz_on_memory_reset((struct rz_range){now.begin + kept, now.end});
  if (rz_mappings_lock()) {
    rz_mappings_set(now, kind);
    rz_mappings_unlock();
  }
  return begin;
}

// Programs put guard pages into heap blocks, such as the stacks of their fibers.
RZ_INTERCEPT(int, mprotect, void *begin, size_t size, int protection) {
  rz_ensure_ready();
  rz_on_blocking_call("mprotect");
  if (protection & PROT_WRITE && protection & PROT_EXEC)
    rz_on_writable_code();
  if (protection != (PROT_READ | PROT_WRITE))
    rz_on_pages_guarded(pages_at(begin, size));
  if (!rz_mappings_lock())
    return RZ_REAL(mprotect)(begin, size, protection);
  int result = RZ_REAL(mprotect)(begin, size, protection);
  if (result == 0 && protection & PROT_WRITE)
    rz_mappings_make_writable(pages_at(begin, size));
  rz_mappings_unlock();
  return result;
}

RZ_INTERCEPT(void *, shmat, int id, const void *at, int flags) {
  rz_ensure_ready();
  rz_on_blocking_call("shmat");
  void *begin = RZ_REAL(shmat)(id, at, flags);
  struct shmid_ds segment = {0};
  if (begin != MAP_FAILED && RZ_SYSCALL(shmctl, id, IPC_STAT, &segment) == 0)
    fresh_mapping(begin, segment.shm_segsz, RZ_MAPPING_OTHER);
  return begin;
}

long rz_mapping_syscall(long number, const long arguments[6]) {
  const long *a = arguments;
  return number == SYS_mmap
             ? (long)map_memory((void *)a[0], a[1], (int)a[2], (int)a[3], (int)a[4], a[5])
             : unmap_memory((void *)a[0], a[1]);
}

// Follows the calls that change the program's mappings. A new mapping starts afresh, whatever was
// known of its addresses: libc unmaps stacks and libraries without our seeing it.
#include "core/mappings.h"
#include "core/mode.h"
#include "core/real.h"
#include "core/start.h"
#include "heap/scan.h"

#include <sys/mman.h>
#include <sys/shm.h>

// Empty if the kernel will refuse it.
static struct rz_range pages_at(const void *begin, size_t size) {
  uintptr_t address = rz_untagged((uintptr_t)begin);
  if (address % RZ_PAGE || address >= RZ_ADDRESS_LIMIT || size >= RZ_ADDRESS_LIMIT - address)
    return (struct rz_range){0, 0};
  return (struct rz_range){address, address + rz_align_up(size, RZ_PAGE)};
}

static bool lock_mappings(void) { return RZ_MODE_HAS_RED_ZONES && rz_mappings_lock(); }

static enum rz_mapping_kind kind_of_mapping(int protection, int flags) {
  bool is_private = (flags & MAP_TYPE) == MAP_PRIVATE;
  if (flags & MAP_ANONYMOUS && is_private && !(flags & MAP_HUGETLB))
    return protection & PROT_WRITE ? RZ_MAPPING_PRIVATE : RZ_MAPPING_RESERVED;
  return protection & PROT_WRITE && (is_private || flags & MAP_ANONYMOUS) ? RZ_MAPPING_BACKED
                                                                          : RZ_MAPPING_OTHER;
}

static void *fresh_mapping(void *begin, size_t size, enum rz_mapping_kind kind) {
  struct rz_range pages = pages_at(begin, size);
  rz_mode_forget(pages);
  if (!rz_in_heap(pages.begin) && lock_mappings()) {
    rz_mappings_set(pages, kind);
    rz_mappings_unlock();
  }
  return begin;
}

// Returns what kind of mapping is about to go.
static enum rz_mapping_kind unlist_mapping(struct rz_range pages) {
  rz_heap_guard(pages);
  if (!lock_mappings())
    return RZ_MAPPING_OTHER;
  enum rz_mapping_kind kind = rz_mapping_kind_at(pages.begin);
  rz_mappings_set(pages, RZ_MAPPING_OTHER);
  rz_mappings_unlock();
  return kind;
}

static void *map_memory(void *at, size_t size, int protection, int flags, int fd, off_t from);
static int unmap_memory(void *begin, size_t size);

RZ_INTERCEPT(void *, mmap, void *at, size_t size, int protection, int flags, int fd, off_t from) {
  return map_memory(at, size, protection, flags, fd, from);
}

RZ_REPLACE(void *, mmap64, void *at, size_t size, int protection, int flags, int fd, off_t from) {
  return map_memory(at, size, protection, flags, fd, from);
}

RZ_INTERCEPT(int, munmap, void *begin, size_t size) { return unmap_memory(begin, size); }

static void *map_memory(void *at, size_t size, int protection, int flags, int fd, off_t from) {
  rz_ensure_ready();
  if (flags & MAP_FIXED)
    unlist_mapping(pages_at(at, size));
  void *begin = RZ_REAL(mmap)(at, size, protection, flags, fd, from);
  return fresh_mapping(begin, size, kind_of_mapping(protection, flags));
}

static int unmap_memory(void *begin, size_t size) {
  rz_ensure_ready();
  unlist_mapping(pages_at(begin, size));
  rz_mode_forget(pages_at(begin, size));
  return RZ_REAL(munmap)(begin, size);
}

RZ_INTERCEPT(void *, mremap, void *old, size_t old_size, size_t size, int flags, void *to) {
  rz_ensure_ready();
  struct rz_range before = pages_at(old, old_size);
  enum rz_mapping_kind kind = unlist_mapping(before);
  if (flags & MREMAP_FIXED)
    unlist_mapping(pages_at(to, size));
  void *begin = RZ_REAL(mremap)(old, old_size, size, flags, to);
  // What stays in place keeps what is known of it.
  struct rz_range now = begin == MAP_FAILED ? before : pages_at(begin, size);
  size_t kept = now.begin == before.begin ? rz_min(now.end, before.end) - now.begin : 0;
  rz_mode_forget((struct rz_range){now.begin + kept, now.end});
  if (lock_mappings()) {
    rz_mappings_set(now, kind);
    rz_mappings_unlock();
  }
  return begin;
}

// Programs put guard pages into heap blocks, such as the stacks of their fibers.
RZ_INTERCEPT(int, mprotect, void *begin, size_t size, int protection) {
  rz_ensure_ready();
  if (protection != (PROT_READ | PROT_WRITE))
    rz_heap_guard(pages_at(begin, size));
  if (!lock_mappings())
    return RZ_REAL(mprotect)(begin, size, protection);
  int result = RZ_REAL(mprotect)(begin, size, protection);
  if (result == 0 && protection & PROT_WRITE)
    rz_mappings_make_writable(pages_at(begin, size));
  rz_mappings_unlock();
  return result;
}

RZ_INTERCEPT(void *, shmat, int id, const void *at, int flags) {
  rz_ensure_ready();
  void *begin = RZ_REAL(shmat)(id, at, flags);
  struct shmid_ds segment;
  if (begin != MAP_FAILED && RZ_SYSCALL(shmctl, id, IPC_STAT, &segment) == 0)
    fresh_mapping(begin, segment.shm_segsz, RZ_MAPPING_OTHER);
  return begin;
}

#if RZ_MODE_HAS_RED_ZONES
// Allocators and language runtimes go round libc's wrappers.
RZ_INTERCEPT(long, syscall, long number, long a, long b, long c, long d, long e, long f) {
  rz_ensure_ready();
  switch (number) {
  case SYS_mmap:
    return (long)map_memory((void *)a, b, (int)c, (int)d, (int)e, f);
  case SYS_munmap:
    return unmap_memory((void *)a, b);
  case SYS_userfaultfd: // a sweep must not touch pages that the program fills on demand
    rz_mappings_give_up();
    break;
  default:
    break;
  }
  __attribute__((musttail)) return RZ_REAL(syscall)(number, a, b, c, d, e, f);
}
#endif

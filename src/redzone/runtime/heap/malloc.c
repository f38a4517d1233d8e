// C's allocation functions, with glibc's behaviour at the edges.
#include "base/real.h"
#include "events.h"
#include "heap/allocate.h"
#include "heap/refusals.h"

#include <errno.h>
#include <malloc.h>
#include <mcheck.h>

RZ_REPLACE(void *, malloc, size_t size) { return rz_allocate(RZ_REQUEST("malloc", .size = size)); }

RZ_REPLACE(void *, calloc, size_t count, size_t size) {
  return rz_allocate(RZ_REQUEST("calloc", .size = rz_times(count, size), .zeroed = true));
}

RZ_REPLACE(void, free, void *pointer) { rz_free(pointer, RZ_REQUEST("free")); }

// Only old programs can call it.
RZ_REPLACE_IN_LIBC(void, cfree, void *pointer) { rz_free(pointer, RZ_REQUEST("free")); }

RZ_REPLACE(void *, realloc, void *pointer, size_t size) {
  return rz_reallocate(pointer, RZ_REQUEST("realloc", .size = size));
}

RZ_REPLACE(void *, reallocarray, void *pointer, size_t count, size_t size) {
  return rz_reallocate(pointer, RZ_REQUEST("reallocarray", .size = rz_times(count, size)));
}

// glibc rounds an alignment up to a power of two.
static RZ_NOINLINE void *allocate_aligned(struct rz_request request) {
  bool is_odd = request.alignment && !rz_is_power_of_two(request.alignment);
  if ((is_odd && rz_refuse_alignment(request)) || request.alignment > SIZE_MAX / 2 + 1) {
    errno = EINVAL;
    return NULL;
  }
  if (is_odd)
    request.alignment = (size_t)2 << rz_log2(request.alignment);
  return rz_allocate(request);
}

RZ_REPLACE(void *, memalign, size_t alignment, size_t size) {
  return allocate_aligned(RZ_REQUEST("memalign", .size = size, .alignment = alignment));
}

RZ_REPLACE(void *, aligned_alloc, size_t alignment, size_t size) {
  struct rz_request request = RZ_REQUEST("aligned_alloc", .size = size, .alignment = alignment);
  bool is_odd = !rz_is_power_of_two(alignment);
  bool breaks_c11 = is_odd || size % alignment;
  if ((breaks_c11 && rz_refuse_alignment(request)) || (__GLIBC_PREREQ(2, 38) && is_odd)) {
    errno = EINVAL;
    return NULL;
  }
  return allocate_aligned(request);
}

RZ_REPLACE(int, posix_memalign, void **result, size_t alignment, size_t size) {
  struct rz_request request = RZ_REQUEST("posix_memalign", .size = size, .alignment = alignment);
  if (!rz_is_power_of_two(alignment) || alignment < sizeof(void *)) {
    rz_refuse_alignment(request);
    return EINVAL;
  }
  void *block = allocate_aligned(request);
  if (!block)
    return ENOMEM;
  rz_on_access("posix_memalign", (uintptr_t)result, sizeof *result, true);
  rz_on_bytes_set((uintptr_t)result, sizeof *result);
  *result = block;
  return 0;
}

RZ_REPLACE(void *, valloc, size_t size) {
  return allocate_aligned(RZ_REQUEST("valloc", .size = size, .alignment = RZ_PAGE));
}

RZ_REPLACE(void *, pvalloc, size_t size) {
  size_t rounded = rz_max(size, rz_align_up(size, RZ_PAGE));
  return allocate_aligned(RZ_REQUEST("pvalloc", .size = rounded, .alignment = RZ_PAGE));
}

RZ_REPLACE(size_t, malloc_usable_size, void *pointer) {
  return rz_allocated_size("malloc_usable_size", pointer);
}

// glibc's own checks of the heap would look for its headers. Ours are always on.
RZ_REPLACE(int, mcheck, void (*on_error)(enum mcheck_status)) { return 0; }
RZ_REPLACE(int, mcheck_pedantic, void (*on_error)(enum mcheck_status)) { return 0; }

RZ_REPLACE(enum mcheck_status, mprobe, void *pointer) {
  uintptr_t address = rz_ask_address_of((uintptr_t)pointer);
  struct rz_block block = rz_block_at(address);
  if (!block.state || block.begin != address)
    return MCHECK_HEAD;
  return *block.state == RZ_SLOT_LIVE ? MCHECK_OK : MCHECK_FREE;
}

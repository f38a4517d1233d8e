// Sends one allocation in sample_rate to the pool, and the others to the program's own allocator.
#include "checkers/guard/malloc.h"

#include "base/index.h"
#include "base/options.h"
#include "base/real.h"
#include "base/system.h"
#include "checkers/guard/pool.h"
#include "process/modules.h"

#include <errno.h>
#include <sys/auxv.h>
#include <time.h>
#include <unwind.h>

enum { MALLOC_ALIGNMENT = 16, LARGEST_ALIGNMENT = 4096 };

static RZ_THREAD_LOCAL int countdown; // allocations until the next sample
static RZ_THREAD_LOCAL uint64_t random_state;
static RZ_THREAD_LOCAL volatile bool is_sampling; // the unwinder may allocate

// These allocate while they hold locks that the unwinder takes.
static struct rz_range loader_code, unwinder_code;

void rz_sampling_init(void) {
  loader_code = rz_module_at(getauxval(AT_BASE)).range;
  struct rz_module unwinder = rz_module_at((uintptr_t)_Unwind_Backtrace);
  if (unwinder.path && *unwinder.path)
    unwinder_code = unwinder.range;
}

void rz_sampling_restart(void) { random_state = countdown = rz_known_tid = 0; }

static uint32_t next_random(void) {
  random_state = rz_hash(random_state, 1);
  return rz_hash_finish(random_state) >> 32;
}

// At random, so that no pattern of allocations always escapes.
static int next_interval(void) {
  return 1 + (int)(next_random() % (2U * rz_options.sample_rate - 1));
}

static RZ_NOINLINE void *sample(size_t size, size_t alignment, uintptr_t caller) {
  if (!rz_pool.end || is_sampling) {
    countdown = rz_pool.end || !rz_has_started ? 0 : INT32_MAX;
    return NULL;
  }
  if (!random_state) {
    struct timespec now = {0};
    RZ_SYSCALL(clock_gettime, CLOCK_MONOTONIC, &now);
    random_state = rz_hash(now.tv_nsec, RZ_SYSCALL(gettid));
    countdown = next_interval() - 1;
    if (countdown)
      return NULL;
  }
  countdown = next_interval();
  if (size > RZ_LARGEST_GUARDED || !rz_is_power_of_two(alignment) ||
      alignment > LARGEST_ALIGNMENT || rz_range_has(loader_code, caller) ||
      rz_range_has(unwinder_code, caller))
    return NULL;
  int saved_errno = errno;
  is_sampling = true;
  void *block = rz_pool_allocate(size, rz_max(alignment, MALLOC_ALIGNMENT), next_random() % 2);
  is_sampling = false;
  errno = saved_errno;
  return block;
}

static RZ_NOINLINE void free_sampled(void *pointer) {
  int saved_errno = errno;
  bool was_sampling = is_sampling;
  is_sampling = true;
  rz_pool_free((uintptr_t)pointer);
  is_sampling = was_sampling;
  errno = saved_errno;
}

#define CALLER ((uintptr_t)__builtin_return_address(0))

RZ_INLINE bool is_due(void) { return RZ_UNLIKELY(--countdown <= 0); }
RZ_INLINE bool is_sampled(void *pointer) {
  return RZ_UNLIKELY(rz_range_has(rz_pool, (uintptr_t)pointer));
}

// The two hottest keep their rare paths apart, and so need no frame.
static void *malloc_slowly(size_t size);
RZ_INTERCEPT(void *, malloc, size_t size) {
  if (is_due() || RZ_UNLIKELY(!RZ_REAL(malloc))) __attribute__
    ((musttail)) return malloc_slowly(size);
  return RZ_REAL(malloc)(size);
}

static RZ_NOINLINE void *malloc_slowly(size_t size) {
  void *block = countdown <= 0 ? sample(size, MALLOC_ALIGNMENT, CALLER) : NULL;
  return block ?: RZ_REAL_AT_ANY_TIME(malloc)(size);
}

static void free_slowly(void *pointer);
RZ_INTERCEPT(void, free, void *pointer) {
  if (is_sampled(pointer) || RZ_UNLIKELY(!RZ_REAL(free))) __attribute__
    ((musttail)) return free_slowly(pointer);
  RZ_REAL(free)(pointer);
}

static RZ_NOINLINE void free_slowly(void *pointer) {
  (is_sampled(pointer) ? free_sampled : RZ_REAL_AT_ANY_TIME(free))(pointer);
}

RZ_INTERCEPT(void *, calloc, size_t count, size_t size) {
  void *block = is_due() ? sample(rz_times(count, size), MALLOC_ALIGNMENT, CALLER) : NULL;
  return block ? rz_memset(block, 0, count * size) : RZ_REAL_AT_ANY_TIME(calloc)(count, size);
}

// 0 for a pointer that is not the start of a live block.
static size_t size_of_sampled(void *pointer) {
  const struct rz_guarded *slot = rz_pool_slot_near((uintptr_t)pointer);
  bool is_block = slot->state == RZ_LIVE && slot->block.begin == (uintptr_t)pointer;
  return is_block ? slot->block.end - slot->block.begin : 0;
}

RZ_INTERCEPT(void *, realloc, void *pointer, size_t size) {
  if (pointer && !is_sampled(pointer))
    return RZ_REAL_AT_ANY_TIME(realloc)(pointer, size);
  void *block = NULL;
  if (size || !pointer) {
    block = is_due() ? sample(size, MALLOC_ALIGNMENT, CALLER) : NULL;
    block = block ?: RZ_REAL_AT_ANY_TIME(realloc)(NULL, size);
    if (!block || !pointer)
      return block;
    rz_memcpy(block, pointer, rz_min(size, size_of_sampled(pointer)));
  }
  free_sampled(pointer);
  return block;
}

RZ_INTERCEPT(size_t, malloc_usable_size, void *pointer) {
  return is_sampled(pointer) ? size_of_sampled(pointer)
                             : RZ_REAL_AT_ANY_TIME(malloc_usable_size)(pointer);
}

#define ALIGNED(name) \
  RZ_INTERCEPT(void *, name, size_t alignment, size_t size) { \
    void *block = is_due() ? sample(size, alignment, CALLER) : NULL; \
    return block ?: RZ_REAL_AT_ANY_TIME(name)(alignment, size); \
  }
ALIGNED(aligned_alloc)
ALIGNED(memalign)

RZ_INTERCEPT(int, posix_memalign, void **result, size_t alignment, size_t size) {
  void *block = is_due() && alignment >= sizeof block ? sample(size, alignment, CALLER) : NULL;
  if (!block)
    return RZ_REAL_AT_ANY_TIME(posix_memalign)(result, alignment, size);
  *result = block;
  return 0;
}

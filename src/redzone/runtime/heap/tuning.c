// Fills blocks, retraces them, and checks the heap's size, as the options ask.
#include "heap/tuning.h"

#include "base/options.h"
#include "base/real.h"
#include "heap/limits.h"
#include "heap/observers.h"

static bool has_own_fill;

void rz_tuning_init(void) {
  has_own_fill = rz_options.malloc_fill_byte != RZ_FILL_BYTE ||
                 rz_options.max_malloc_fill_size > RZ_FILL_LIMIT;
  rz_heap_takes_slow_paths |= has_own_fill || rz_options.max_free_fill_size ||
                              !rz_options.fast_unwind_on_malloc || rz_options.soft_rss_limit_mb ||
                              rz_options.mmap_limit_mb;
  if (RZ_HEAP_RED_ZONES)
    rz_classes_set_red_zones(rz_options.redzone, rz_options.max_redzone);
}

void rz_tuning_apply_to_new(const struct rz_thread *thread, void *block,
                            struct rz_request request) {
  if (has_own_fill && !request.zeroed)
    rz_memset(block, rz_options.malloc_fill_byte,
              rz_min(request.size, rz_options.max_malloc_fill_size));
  if (!rz_options.fast_unwind_on_malloc)
    rz_block_at(rz_ask_address_of((uintptr_t)block)).header->allocated =
        rz_thread_trace_slowly(thread, request.frame);
  rz_limits_check_heap();
}

void rz_tuning_apply_to_freed(void *block, size_t size) {
  if (rz_options.max_free_fill_size)
    rz_memset(block, rz_options.free_fill_byte, rz_min(size, rz_options.max_free_fill_size));
}

#include "checkers/address/objects.h"

#include "checkers/address/frames.h"
#include "checkers/address/globals.h"

RZ_NOINLINE __attribute__((preserve_all)) void rz_find_variable_near(uintptr_t base,
                                                                     struct rz_range *range) {
  struct rz_cached_variable found = rz_frames_variable_near(base);
  if (!found.range.end)
    found = rz_globals_variable_before(base);
  if (rz_self && found.version_at && rz_range_reaches(found.range, base)) {
    // A signal handler may read the entry at any point, so its range comes last.
    struct rz_cached_variable *entry =
        &rz_address_thread(rz_self)
             ->variable_cache[(base >> RZ_CACHE_STRETCH_LOG) % RZ_CACHED_VARIABLES];
    entry->range.end = entry->range.begin;
    atomic_signal_fence(memory_order_seq_cst);
    entry->version_at = found.version_at;
    entry->version = found.version;
    entry->guard = found.guard;
    atomic_signal_fence(memory_order_seq_cst);
    entry->range = found.range;
  }
  *range = found.range;
}

struct rz_object rz_object_at(uintptr_t address) {
  struct rz_object object = {rz_frames_variable_near(address).range, "stack-buffer-overflow"};
  struct rz_block block = rz_block_at(address - 1);
  if (!object.range.end && block.state && *block.state == RZ_SLOT_LIVE)
    object = (struct rz_object){rz_block_range(block), "heap-buffer-overflow"};
  if (!object.range.end)
    object = (struct rz_object){rz_globals_variable_at(address), "global-buffer-overflow"};
  return object.range.end && rz_range_reaches(object.range, address) ? object
                                                                     : (struct rz_object){0};
}

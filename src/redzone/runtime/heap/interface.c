// The questions of <sanitizer/allocator_interface.h>.
#include "heap/allocate.h"
#include "heap/statistics.h"
#include "heap/sweep.h"

RZ_EXPORT size_t __sanitizer_get_estimated_allocated_size(size_t size) { return size; }

RZ_EXPORT size_t __sanitizer_get_allocated_size(const void *pointer) {
  return rz_allocated_size("__sanitizer_get_allocated_size", pointer);
}

RZ_EXPORT size_t __sanitizer_get_allocated_size_fast(const void *pointer) {
  return rz_allocated_size("__sanitizer_get_allocated_size_fast", pointer);
}

RZ_EXPORT int __sanitizer_get_ownership(uintptr_t pointer) {
  uintptr_t address = rz_ask_address_of(pointer);
  struct rz_block block = rz_block_at(address);
  return block.state && block.begin == address && *block.state == RZ_SLOT_LIVE;
}

RZ_EXPORT uintptr_t __sanitizer_get_allocated_begin(uintptr_t pointer) {
  uintptr_t address = rz_ask_address_of(pointer);
  struct rz_block block = rz_block_at(address);
  bool is_inside = block.state && address - block.begin < rz_max(block.size, 1);
  return is_inside && *block.state == RZ_SLOT_LIVE ? pointer - (address - block.begin) : 0;
}

RZ_EXPORT size_t __sanitizer_get_current_allocated_bytes(void) {
  return rz_heap_totals().live_bytes;
}

RZ_EXPORT size_t __sanitizer_get_heap_size(void) { return rz_units_used * RZ_UNIT; }
RZ_EXPORT size_t __sanitizer_get_free_bytes(void) { return rz_heap_totals().available_bytes; }
RZ_EXPORT size_t __sanitizer_get_unmapped_bytes(void) { return rz_heap_totals().decommitted_bytes; }
RZ_EXPORT void __sanitizer_purge_allocator(void) { rz_sweep_and_release(); }

RZ_EXPORT void __sanitizer_print_memory_profile(size_t percent, size_t most_stacks) {
  rz_heap_print_profile(percent, most_stacks);
}

// The questions of <sanitizer/allocator_interface.h>.
#include "heap/allocate.h"
#include "heap/scan.h"

RZ_EXPORT size_t __sanitizer_get_allocated_size(const void *pointer) {
  return rz_allocated_size(pointer);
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
  size_t total = 0;
  rz_lock(&rz_scan_lock);
  for (struct rz_span *span = rz_span_next(NULL); span; span = rz_span_next(span))
    for (size_t i = 0; i < rz_span_slots(span); i++)
      if (rz_span_states(span)[i] == RZ_SLOT_LIVE)
        total += rz_span_block(span, i).size;
  rz_unlock(&rz_scan_lock);
  return total;
}

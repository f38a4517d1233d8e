#include "checkers/uninit/shadow.h"

#include "base/real.h"
#include "base/system.h"
#include "config.h"

#include <sys/mman.h>

void rz_uninit_shadow_init(void) {
  struct rz_range shadow = {(uintptr_t)rz_uninit_shadow(RZ_HEAP_BASE),
                            (uintptr_t)rz_uninit_shadow(RZ_UNINIT_LOW_END) + RZ_PAGE};
  struct rz_range flags = {(uintptr_t)rz_uninit_flags(0),
                           (uintptr_t)rz_uninit_flags(RZ_ADDRESS_LIMIT) + RZ_PAGE};
  // Nothing may be mapped where it would have no shadow.
#ifndef RZ_WITH_ADDRESS
  rz_reserve((struct rz_range){RZ_UNINIT_LOW_END, shadow.begin}, PROT_NONE);
#endif
  rz_reserve(shadow, PROT_READ | PROT_WRITE);
  rz_reserve((struct rz_range){shadow.end, flags.begin - RZ_PAGE}, PROT_NONE);
  rz_reserve((struct rz_range){flags.begin - RZ_PAGE, flags.end}, PROT_READ | PROT_WRITE);
  rz_reserve((struct rz_range){flags.end, RZ_HEAP_BASE}, PROT_NONE);
}

typedef uint32_t pattern_vector __attribute__((vector_size(16)));

// Writes exactly `size` bytes. The last store may overlap the one before, and shift the pattern.
RZ_INLINE void repeat_pattern(uint8_t *to, size_t size, uint32_t pattern) {
  pattern_vector vector = {pattern, pattern, pattern, pattern};
#define AT_BOTH_ENDS(width) \
  (__builtin_memcpy_inline(to, &vector, width), \
   __builtin_memcpy_inline(to + size - (width), &vector, width))
  if (size >= sizeof vector) {
#pragma clang loop unroll(disable) vectorize(disable)
    for (size_t done = 0; done + sizeof vector < size; done += sizeof vector)
      __builtin_memcpy_inline(to + done, &vector, sizeof vector);
    __builtin_memcpy_inline(to + size - sizeof vector, &vector, sizeof vector);
  } else if (size >= 8) {
    AT_BOTH_ENDS(8);
  } else if (size >= 4) {
    AT_BOTH_ENDS(4);
  } else if (size >= 2) {
    AT_BOTH_ENDS(2);
  } else if (size) {
    *to = pattern;
  }
#undef AT_BOTH_ENDS
}

RZ_ALWAYS_INLINE void rz_uninit_fill(uintptr_t begin, size_t size, uint32_t pattern) {
  repeat_pattern((uint8_t *)begin, size, pattern);
  repeat_pattern(rz_uninit_shadow(begin), size, pattern ^ RZ_UNINIT_KEY * 0x01010101U);
}

RZ_ALWAYS_INLINE void rz_uninit_reset_flags(uintptr_t begin, size_t size, uint8_t first,
                                            uint8_t rest) {
  repeat_pattern(rz_uninit_flags(begin), (size + RZ_UNINIT_GRANULE - 1) / RZ_UNINIT_GRANULE,
                 rest * 0x01010101U);
  *rz_uninit_flags(begin) = first | rest;
}

RZ_ALWAYS_INLINE void rz_uninit_clear(uintptr_t begin, size_t size) {
  // Less than this is likely to be written again soon, and its pages are worth keeping.
  const size_t releases_from = 4 * RZ_MIB;
  if (size <= 64)
    repeat_pattern(rz_uninit_shadow(begin), size, 0);
  else if (size < releases_from)
    rz_memset(rz_uninit_shadow(begin), 0, size);
  else
    rz_zero((uintptr_t)rz_uninit_shadow(begin), size);
}

// An unset pointer speaks for itself, so optimised code keeps no mask for one and reads no shadow.
//
// Eight bytes of a pattern are no valid address, and nothing else is likely to equal them. An
// access through such a pointer faults, and the fault is reported as its use. For any other use,
// checked code tests the pointer's sign.
#pragma once

#include "checkers/uninit/origins.h"

// Whether each byte comes from the values that follow those of the byte before.
RZ_INLINE bool rz_is_pattern(uint32_t word) {
  unsigned first = (uint8_t)(word - RZ_PATTERN_LOWEST) / RZ_PATTERN_CHOICES;
  for (unsigned i = 0; i < sizeof word; i++, word >>= 8)
    if (!rz_is_pattern_byte(word) ||
        (uint8_t)(word - RZ_PATTERN_LOWEST) / RZ_PATTERN_CHOICES != (first + i) % sizeof word)
      return false;
  return true;
}

RZ_INLINE bool rz_is_unset_pointer(uint64_t pointer) {
  return (uint32_t)pointer == pointer >> 32 && rz_is_pattern(pointer);
}

RZ_INLINE struct rz_origin rz_origin_of_pointer(uint64_t pointer) {
  uint32_t word = pointer >> 32;
  unsigned first = (uint8_t)(word - RZ_PATTERN_LOWEST) / RZ_PATTERN_CHOICES;
  return (struct rz_origin){.pattern = __builtin_rotateleft32(word, 8 * first), .is_pointer = true};
}

// Where it was loaded from, if only one unset word in the heap or on this stack has its pattern, or
// else 0. Words at one offset in several blocks count as one.
uintptr_t rz_only_place_of(struct rz_origin pointer);

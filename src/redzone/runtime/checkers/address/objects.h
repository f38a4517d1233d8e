// From a pointer to the live object that it points into, or just past. --strict asks this often.
#pragma once

#include "checkers/address/notes.h"
#include "checkers/address/thread.h"
#include "heap/block.h"

struct rz_object {
  struct rz_range range;
  const char *overflow; // the kind of finding for leaving it. Null if there is no such object
};

// Takes no lock and calls no library, so while a library loads it may be wrong about a global.
__attribute__((preserve_all)) void rz_find_variable_near(uintptr_t base, struct rz_range *range);

// The quick way, for a check that is likely to hold. The object may be dead, or not reach `base`.
RZ_INLINE struct rz_range rz_object_near(uintptr_t base) {
  struct rz_range variable;
  if (!rz_in_heap(base))
    return rz_find_variable_near(base, &variable), variable;
  // A pointer just past a block may lie in the next slot.
  if (rz_in_small_span(base - 1))
    return rz_block_range(rz_small_block_at(base - 1));
  return rz_spans[rz_units[rz_unit_of(base)].first].block;
}

struct rz_object rz_object_at(uintptr_t address);

RZ_INLINE bool rz_range_reaches(struct rz_range range, uintptr_t address) {
  return address - range.begin <= range.end - range.begin;
}

// False only if `base` belongs to the object and the access does not.
RZ_INLINE bool rz_stays_in(struct rz_range object, uintptr_t base, struct rz_range access) {
  return !rz_range_reaches(object, base) ||
         (rz_range_reaches(object, access.begin) &&
          access.end - access.begin <= object.end - access.begin);
}

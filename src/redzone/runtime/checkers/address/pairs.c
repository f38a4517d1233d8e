// Reports two pointers that are ordered or subtracted, and do not point into one object.
#include "checkers/address/objects.h"
#include "checkers/address/shadow.h"
#include "findings/finding.h"
#include "heap/block.h"

enum { NEAR_PAIR = 2048 }; // bytes, up to which the shadow answers sooner than a search

// Memory that we know nothing of, such as the program's own mappings, may be one object.
static bool may_share_object(uintptr_t low, uintptr_t high) {
  if (high - low <= NEAR_PAIR && rz_ask_valid_prefix(low, high - low) == high - low)
    return true;
  struct rz_object object = rz_has_shadow(low) ? rz_object_at(low) : (struct rz_object){0};
  if (object.overflow)
    return rz_range_reaches(object.range, high);
  if (rz_has_shadow(high) && rz_object_at(high).overflow)
    return false;
  if (rz_in_heap(low) && rz_in_heap(high)) // one block that has been freed, or two
    return rz_block_at(low).state == rz_block_at(high - 1).state;
  return !rz_in_heap(low) && !rz_in_heap(high);
}

RZ_EXPORT void __redzone_check_pair(uintptr_t left, uintptr_t right, int is_subtraction) {
  uintptr_t low = rz_min(left, right), high = rz_max(left, right);
  unsigned level = rz_options.detect_invalid_pointer_pairs;
  if (!level || low == high || (!low && level == 1) || may_share_object(low, high) ||
      !rz_finding_begin("invalid-pointer-pair"))
    return;
  rz_record_text("via", is_subtraction ? "subtraction" : "comparison");
  rz_record_address("address", left);
  rz_record_open("source", '{');
  rz_record_address("address", right);
  rz_record_number("size", 0);
  rz_record_close('}');
  rz_ask_describes(left);
  rz_finding_end();
}

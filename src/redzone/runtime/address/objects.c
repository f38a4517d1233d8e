#include "address/objects.h"

#include "address/frames.h"
#include "address/globals.h"
#include "heap/block.h"

RZ_NOINLINE __attribute__((preserve_all)) bool rz_surely_stays_in_variable(uintptr_t base,
                                                                           struct rz_range access) {
  struct rz_range variable = rz_frames_variable_near(base);
  return rz_stays_in(variable.end ? variable : rz_globals_variable_before(base), base, access);
}

struct rz_object rz_object_at(uintptr_t address) {
  struct rz_object object = {rz_frames_variable_near(address), "stack-buffer-overflow"};
  struct rz_block block = rz_block_at(address - 1);
  if (!object.range.end && block.state && *block.state == RZ_SLOT_LIVE)
    object = (struct rz_object){rz_block_range(block), "heap-buffer-overflow"};
  if (!object.range.end)
    object = (struct rz_object){rz_globals_variable_at(address), "global-buffer-overflow"};
  return object.range.end && rz_range_reaches(object.range, address) ? object
                                                                     : (struct rz_object){0};
}

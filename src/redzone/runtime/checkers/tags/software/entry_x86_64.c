// Takes in the accesses whose inline test has failed. Many are valid, so that is asked first.
#include "base/entry_x86_64.h"
#include "events.h"

// `how` is the size, shifted left once, and whether it is a write. `start` is where the access
// does.
__attribute__((used)) static RZ_PRESERVE_ALL bool is_mismatch(uintptr_t tested, uint32_t how,
                                                              void *frame, uintptr_t start) {
  (void)tested, (void)frame;
  return rz_ask_valid_prefix(start, how / 2) < how / 2;
}

__attribute__((used)) static void check_access(uintptr_t tested, uint32_t how, void *frame,
                                               uintptr_t start) {
  (void)tested, (void)frame;
  rz_on_access(NULL, start, how / 2, how % 2);
}

RZ_ACCESS_ENTRY(__redzone_tag_access, is_mismatch, check_access)

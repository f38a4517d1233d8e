// What the program has asked to be ignored on a thread. Requests nest, so rz_ignore_depth has a
// count for each kind, in a byte of its own.
#pragma once

#include "base/base.h"

extern RZ_THREAD_LOCAL int rz_ignore_depth;

// What one request adds.
enum {
  RZ_IGNORE_ACCESSES = 1,
  RZ_IGNORE_READS = 1 << 8,
  RZ_IGNORE_WRITES = 1 << 16,
  RZ_IGNORE_ORDER = 1 << 24,
};

// For when the thread ends.
void rz_check_ignoring_ended(void);

RZ_INLINE bool rz_ignores(unsigned kinds) { return rz_ignore_depth & kinds * 0xff; }

RZ_INLINE bool rz_is_ignored(bool is_write) {
  return rz_ignores(RZ_IGNORE_ACCESSES | (is_write ? RZ_IGNORE_WRITES : RZ_IGNORE_READS));
}

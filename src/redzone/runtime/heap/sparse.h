// How a sweep reads memory of which much may never have been touched, or may be unreadable.
//
// Only the kernel knows which pages are in use, and malloc may not ask it. So blank pages are read
// too, within a budget. Past that, a range is read from both ends for as long as it holds
// something, which finds an arena's objects and a stack's frames, and the rest counts as unread.
#pragma once

#include "heap/scan.h"

struct rz_sparse_reader {
  struct rz_scanner scanner;
  size_t budget; // for blank pages
  size_t in_use, blank, unread;
};

enum rz_memory_risk {
  RZ_STAYS_READABLE,
  RZ_MAY_BE_GUARDED,
  RZ_MAY_BE_UNMAPPED, // the caller holds the lock of the mappings
};

RZ_INLINE bool rz_is_blank(struct rz_range words) {
  enum { STRIDE = 32 };
  const uintptr_t *word = (const uintptr_t *)words.begin;
  for (const uintptr_t *end = (const uintptr_t *)words.end; word < end;) {
    uintptr_t any = 0;
    for (const uintptr_t *stop = end - word < STRIDE ? end : word + STRIDE; word < stop; word++)
      any |= *word;
    if (any)
      return false;
  }
  return true;
}

// By a sample of the last pages of units, which the filling of a new block leaves alone.
bool rz_is_hardly_touched(struct rz_range units);

void rz_sparse_scan(struct rz_sparse_reader *reader, struct rz_range range,
                    enum rz_memory_risk risk);

// A stack, from its top to the first long run of blank pages below `deepest`.
void rz_sparse_scan_stack(struct rz_sparse_reader *reader, struct rz_range stack,
                          uintptr_t deepest);

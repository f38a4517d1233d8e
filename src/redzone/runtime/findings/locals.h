// What checked code says of a local variable, for reports. instrument/locals.py writes it.
#pragma once

#include "base/base.h"
#include "shared_abi.h"

struct rz_local {
  uint64_t magic;
  uint64_t size, line;
  char names[]; // its own, its function's and its file's, each with a terminator
};

// The pointer may be anything: a bug may have overwritten it, or its library been closed.
bool rz_is_local(const struct rz_local *local);

// Add the variable to the current record, as its "region". `local` may be null.
void rz_local_record(const struct rz_local *local, uintptr_t begin, size_t size);

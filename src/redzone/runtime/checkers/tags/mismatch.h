// Works out why a pointer's tag is not that of the memory, and reports it.
#pragma once

#include "checkers/tags/storage.h"
#include "process/trace.h"

struct rz_mismatch {
  uintptr_t pointer;
  size_t size;        // 0 if it is not known
  size_t valid_bytes; // before the first that is not
  bool is_write;
  const char *via;
};

// Opens a finding, which the caller must end. False if there is nothing new to report.
bool rz_mismatch_record(struct rz_mismatch mismatch, struct rz_trace stack);

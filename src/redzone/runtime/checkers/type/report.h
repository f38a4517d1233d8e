// From an access and a cell that it may not alias to a finding.
#pragma once

#include "checkers/type/types.h"

struct rz_violation {
  uintptr_t pc, address;
  bool is_write;
  const struct rz_type *type;
  uintptr_t clash; // the first byte that has another type
  rz_cell cell;    // its cell
};

void rz_violations_init(void);
RZ_PRESERVE_ALL bool rz_violation_is_known(uintptr_t pc);
void rz_violation_report(struct rz_violation violation);

// The label by which a report names a tagged local.
//
// A tagged local is followed by a granule without its tag, which says what it is.
#pragma once

#include "findings/locals.h"

struct rz_local_label {
  const struct rz_local *local;
  size_t size;
};

// The effects of waiting for a thread to end.
#pragma once

#include "events.h"

#define JOINS(thread) \
  struct rz_wait wait __attribute__((cleanup(rz_on_join_end))) = {0}; \
  rz_on_join_begin(thread, &wait)
#define JOINED wait.has_succeeded = result == 0

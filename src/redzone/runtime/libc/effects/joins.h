// The effects of waiting for a thread to end.
#pragma once

#include "events.h"

#define JOINS(thread) AWAITS(thread, false)
#define TRIES_TO_JOIN(thread) AWAITS(thread, true)
#define AWAITS(thread, is_a_try) \
  struct rz_wait wait __attribute__((cleanup(rz_on_join_end))) = {.may_give_up = (is_a_try)}; \
  rz_on_join_begin(thread, &wait)
#define JOINED wait.has_succeeded = result == 0

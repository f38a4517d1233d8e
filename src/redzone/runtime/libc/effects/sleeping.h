// The effect of a function that the kernel does not restart after a signal, because it has a
// timeout or waits for signals.
#pragma once

#include "events.h"

#define SLEEPS \
  const char sleep __attribute__((cleanup(rz_wake_up), unused)) = (rz_on_sleep_begin(), 0)

RZ_INLINE void rz_wake_up(const char *sleep) {
  (void)sleep;
  rz_on_sleep_end();
}

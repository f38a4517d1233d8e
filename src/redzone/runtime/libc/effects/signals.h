// The effect of a function that sends a signal, and so may run a handler before it returns.
#pragma once

#include "events.h"

#define SENDS_SIGNAL(number) \
  const char sending __attribute__((cleanup(rz_signal_sent), unused)) = \
      (rz_on_signal_sending(number), 0)

RZ_INLINE void rz_signal_sent(const char *sending) { rz_on_signal_sending(0); }

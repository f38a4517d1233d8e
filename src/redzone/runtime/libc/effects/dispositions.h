// The effects of setting a signal's handler, where an option defends or hides ours. They announce
// no event, so every mode has them.
#pragma once

#include "findings/crashes.h"

#define KEEPS_HANDLER(number) rz_keeps_handler(number, __builtin_return_address(0))
#define HIDES_HANDLER(handler) rz_hides_handler(handler, __builtin_return_address(0))

#define SETS_ACTION(number, action) (action) = KEEPS_HANDLER(number) ? NULL : (action)
#define GAVE_ACTION(old) \
  if (result == 0 && (old) && HIDES_HANDLER((old)->sa_handler)) \
    *(old) = (struct sigaction) { .sa_handler = SIG_DFL }

#define SETS_HANDLER(number) \
  if (KEEPS_HANDLER(number)) \
  return SIG_DFL
#define GAVE_HANDLER result = HIDES_HANDLER(result) ? SIG_DFL : result

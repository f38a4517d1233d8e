#include "checkers/race/caps.h"

#include "base/system.h"

RZ_PRESERVE_ALL void rz_limit_reached(enum rz_limit limit) {
  static const char *const notes[] = {
      [RZ_LIMIT_ENDED_THREADS] = "more than 1,024 threads have ended without a join. Races with "
                                 "the oldest of them can be missed.",
      [RZ_LIMIT_EPOCHS] = "after each 268 million releases, the accesses so far are forgotten. "
                          "Races with those can be missed.",
      [RZ_LIMIT_ROWS] = "the history of fields that are shorter than a word has reached 16 GiB. "
                        "Races on further ones can be missed.",
      [RZ_LIMIT_SITES] = "accesses have come from 16 million stacks. Further stacks are not kept, "
                         "so races between such accesses count as one.",
  };
  static atomic_bool was_reached[RZ_COUNT(notes)];
  if (!was_reached[limit] && !atomic_exchange(&was_reached[limit], true))
    RZ_SAY("note: ", notes[limit]);
}

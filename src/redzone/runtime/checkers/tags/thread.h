// What the tagging checkers keep for each thread.
#pragma once

#include "process/thread.h"

enum { RZ_ENDED_LOCALS = 256 };

// A local whose life is over. checkers/tags/locals.c keeps a thread's latest.
struct rz_ended_local {
  uintptr_t pointer;
  size_t size;
  const struct rz_local *local;
  bool has_returned;
};

struct rz_tags_thread {
  atomic_bool is_asleep; // see checkers/tags/software/sleep_x86_64.c
  size_t ended_count;
  struct rz_ended_local ended[RZ_ENDED_LOCALS];
};
RZ_THREAD_STATE(tags);

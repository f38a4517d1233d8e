// The effect of a function that names a thread, which reports then do too.
#pragma once

#include "process/thread.h"

#include <sys/prctl.h>

#define NAMES_THREAD(handle, name) rz_name_thread(handle, name)

// The kernel takes 15 characters, and needs no end after those.
static inline void rz_name_thread(pthread_t handle, const char *name) {
  char kept[16] = "";
  for (size_t i = 0; i < sizeof kept - 1 && name[i]; i++)
    kept[i] = name[i];
  const struct rz_thread *thread = rz_thread_with_handle(handle);
  if (thread)
    rz_thread_set_name(thread->id, kept);
}

// Tag mode's side of core/mode.h.
#pragma once

#include "tag/shadow.h"

#define RZ_MODE_NAME "tag"
#define RZ_MODE_VARIABLE "HWASAN_OPTIONS"
#define RZ_MODE_DEFAULTS(what) __hwasan_default_##what

#ifdef __x86_64__
#define RZ_MODE_ON_START() rz_aliases_start()
#define RZ_MODE_ON_FORKING() rz_aliases_before_locks()
#define RZ_MODE_WHILE_ASLEEP \
  struct rz_thread *const sleeper __attribute__((cleanup(rz_sleep_end), unused)) = rz_sleep_begin()
#define RZ_MODE_IS_ASLEEP(thread) atomic_load(&(thread)->mode.is_asleep)
struct rz_thread *rz_sleep_begin(void);
void rz_sleep_end(struct rz_thread *const *sleeper);
void rz_aliases_start(void);
void rz_aliases_before_locks(void);
#endif

// Make tagged pointers usable, or fail with the reason.
void rz_tags_enable(void);

RZ_INLINE bool rz_mode_surely_valid(uintptr_t begin, size_t size) {
  rz_tag tag = rz_tag_of(begin);
  // So short a range cannot reach from one object to another with its tag.
  return !tag || (size - 1 < 2UL * RZ_TAG_GRANULE && *rz_tag_cell_at(begin) == tag &&
                  *rz_tag_cell_at(begin + size - 1) == tag);
}

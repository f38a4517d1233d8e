// Vector clocks, which say what has happened before a thread or a release.
//
// Each live thread has a component of every clock, and its life is cut into epochs: one ends at
// each release. Epochs are numbered from one counter, so those of a component rise, also from one
// of its threads to the next. A clock holds, for each component, the latest epoch that is known to
// have happened before.
#pragma once

#include "base/base.h"

enum { RZ_COMPONENT_LIMIT = 1 << 16 };

// Times from `width` on are 0, as far as there is room for them.
struct rz_clock {
  uint64_t *times;
  uint32_t width, room;
};

// `into` must have room, here and in rz_clock_copy.
RZ_INLINE void rz_clock_join(struct rz_clock *into, const struct rz_clock *other) {
  uint64_t *times = into->times;
  for (size_t component = 0, width = other->width; component < width; component++)
    times[component] = rz_max(times[component], other->times[component]);
  into->width = rz_max(into->width, other->width);
}

RZ_INLINE void rz_clock_clear(struct rz_clock *clock) {
  for (size_t component = 0; component < clock->width; component++)
    clock->times[component] = 0;
  clock->width = 0;
}

RZ_INLINE void rz_clock_copy(struct rz_clock *into, const struct rz_clock *other) {
  rz_clock_clear(into);
  rz_clock_join(into, other);
}

// Vector clocks, and snapshots of them that cost the same however many threads there are.
//
// Each live thread has a component of every clock, and its life is cut into epochs: one ends at
// each release. Epochs are numbered from one counter, so those of a component rise, also from one
// of its threads to the next. A clock holds, for each component, the latest epoch that is known to
// have happened before.
//
// A thread keeps a journal: a copy of its clock, and then each time that it has learnt since, with
// the epoch in which it did. A snapshot is a position in that. Whoever knows a thread's epoch knows
// all that the thread had learnt by its end, so a join reads only the lessons that come later. Tree
// clocks (Mathur and others) rest on the same fact.
#pragma once

#include "process/thread.h"

enum { RZ_COMPONENT_LIMIT = 1 << 16 };

// Times from `width` on are 0, as far as there is room for them.
struct rz_clock {
  uint64_t *times;
  uint32_t width, room;
};

// A clock as it was at the end of an epoch. It holds a reference to its journal, unless it is zero.
struct rz_snapshot {
  struct rz_journal *journal;
  uint64_t epoch : 48, component : 16;
  uint32_t lessons, width;
};

// The clocks of a thread or a fiber.
struct rz_timeline {
  struct rz_clock clock;
  uint64_t epoch; // its latest
  uint16_t component;
  bool has_component;
  rz_thread_id id;
  uint64_t horizon, horizon_found; // see horizon.h; and the epoch in which that was looked for
  struct rz_journal *journal;      // null once it is full, until the next snapshot
  uint32_t lessons;
  int64_t snapshots;         // of that journal
  struct rz_snapshot fenced; // at its last release fence
  struct rz_clock unfenced;  // what its relaxed loads have read, for its next acquire fence
};

// It is empty afterwards, and keeps its memory.
void rz_timeline_reset(struct rz_timeline *timeline);

// For after its clock has been changed by other means than these functions.
void rz_journal_close(struct rz_timeline *timeline);

// The timeline's epoch must end right after these. `into` gives up what it held.
void rz_snapshot_take(struct rz_snapshot *into, struct rz_timeline *timeline);
void rz_snapshot_copy(struct rz_snapshot *into, struct rz_snapshot other);
void rz_snapshot_drop(struct rz_snapshot *snapshot);

RZ_INLINE bool rz_clock_knows(const struct rz_clock *clock, struct rz_snapshot snapshot) {
  return clock->times[snapshot.component] >= snapshot.epoch;
}

// The timeline must be in an epoch that has not ended.
void rz_learn_snapshot(struct rz_timeline *timeline, struct rz_snapshot snapshot);
void rz_learn_clock(struct rz_timeline *timeline, const struct rz_clock *clock);

// `into` must have room. What `known` has need not be added, and it may be `into` itself.
void rz_clock_add(struct rz_clock *into, struct rz_snapshot snapshot, const struct rz_clock *known);
void rz_clock_join(struct rz_clock *into, const struct rz_clock *other);
void rz_clock_clear(struct rz_clock *clock);

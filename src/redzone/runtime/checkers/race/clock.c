#include "checkers/race/clock.h"

#include "checkers/race/pool.h"

struct lesson {
  uint64_t epoch; // the learner's
  uint64_t time : 48, component : 16;
};

struct rz_journal {
  // Its thread counts its own snapshots apart, and holds OPEN_JOURNAL in their place.
  _Atomic int64_t references;
  uint64_t epoch; // at whose end `times` was copied
  uint32_t width, room;
  struct lesson *lessons;
  uint64_t times[];
};

#define OPEN_JOURNAL (INT64_MAX / 2)

static size_t journal_size(size_t width) {
  return sizeof(struct rz_journal) + width * sizeof(uint64_t) +
         (16 + width / 4) * sizeof(struct lesson);
}

static RZ_NOINLINE void open_journal(struct rz_timeline *timeline) {
  const struct rz_clock *clock = &timeline->clock;
  size_t size = journal_size(clock->width);
  struct rz_journal *journal = rz_pool_take(size);
  journal->references = OPEN_JOURNAL;
  journal->epoch = timeline->epoch;
  journal->width = clock->width;
  journal->lessons = (struct lesson *)&journal->times[clock->width];
  journal->room = (struct lesson *)((char *)journal + rz_pool_size(size)) - journal->lessons;
  for (size_t component = 0; component < clock->width; component++)
    journal->times[component] = clock->times[component];
  timeline->journal = journal;
  timeline->lessons = 0;
  timeline->snapshots = 0;
}

RZ_INLINE void drop_references(struct rz_journal *journal, int64_t count) {
  if (journal && atomic_fetch_sub(&journal->references, count) == count)
    rz_pool_put(journal, journal_size(journal->width));
}

RZ_NOINLINE void rz_journal_close(struct rz_timeline *timeline) {
  drop_references(timeline->journal, OPEN_JOURNAL - timeline->snapshots);
  timeline->journal = NULL;
}

RZ_ALWAYS_INLINE void rz_snapshot_take(struct rz_snapshot *into, struct rz_timeline *timeline) {
  if (RZ_UNLIKELY(!timeline->journal))
    open_journal(timeline);
  if (into->journal != timeline->journal) {
    drop_references(into->journal, 1);
    timeline->snapshots++;
  }
  *into = (struct rz_snapshot){timeline->journal, timeline->epoch, timeline->component,
                               timeline->lessons, timeline->clock.width};
}

void rz_snapshot_copy(struct rz_snapshot *into, struct rz_snapshot other) {
  if (into->journal != other.journal) {
    other.journal->references++;
    drop_references(into->journal, 1);
  }
  *into = other;
}

void rz_snapshot_drop(struct rz_snapshot *snapshot) {
  drop_references(snapshot->journal, 1);
  *snapshot = (struct rz_snapshot){0};
}

// `learner` is the clock's timeline, or null if it has none.
RZ_INLINE void raise_time(struct rz_clock *clock, struct rz_timeline *learner, size_t component,
                          uint64_t time) {
  if (clock->times[component] >= time)
    return;
  clock->times[component] = time;
  struct rz_journal *journal = learner ? learner->journal : NULL;
  if (journal && learner->lessons < journal->room)
    journal->lessons[learner->lessons++] = (struct lesson){learner->epoch, time, component};
  else if (journal)
    rz_journal_close(learner);
}

RZ_INLINE void raise_times(struct rz_clock *clock, struct rz_timeline *learner,
                           const uint64_t *times, size_t width) {
  size_t component = 0;
  for (; component < width && learner && learner->journal; component++)
    raise_time(clock, learner, component, times[component]);
  for (uint64_t *own = clock->times; component < width; component++)
    own[component] = rz_max(own[component], times[component]);
  clock->width = rz_max(clock->width, width);
}

// `known` is the latest epoch of the snapshot's component from which there is nothing to learn.
RZ_INLINE void replay(struct rz_clock *clock, struct rz_timeline *learner,
                      struct rz_snapshot snapshot, uint64_t known) {
  if (known >= snapshot.epoch)
    return;
  const struct rz_journal *journal = snapshot.journal;
  raise_time(clock, learner, snapshot.component, snapshot.epoch);
  for (const struct lesson *end = journal->lessons + snapshot.lessons;
       end > journal->lessons && end[-1].epoch > known; end--)
    raise_time(clock, learner, end[-1].component, end[-1].time);
  if (known < journal->epoch)
    raise_times(clock, learner, journal->times, journal->width);
  clock->width = rz_max(clock->width, snapshot.width);
}

void rz_learn_snapshot(struct rz_timeline *timeline, struct rz_snapshot snapshot) {
  replay(&timeline->clock, timeline, snapshot, timeline->clock.times[snapshot.component]);
}

void rz_learn_clock(struct rz_timeline *timeline, const struct rz_clock *clock) {
  raise_times(&timeline->clock, timeline, clock->times, clock->width);
}

void rz_clock_add(struct rz_clock *into, struct rz_snapshot snapshot,
                  const struct rz_clock *known) {
  replay(into, NULL, snapshot,
         rz_max(into->times[snapshot.component], known->times[snapshot.component]));
}

void rz_clock_join(struct rz_clock *into, const struct rz_clock *other) {
  raise_times(into, NULL, other->times, other->width);
}

void rz_clock_clear(struct rz_clock *clock) {
  for (size_t component = 0; component < clock->width; component++)
    clock->times[component] = 0;
  clock->width = 0;
}

void rz_timeline_reset(struct rz_timeline *timeline) {
  struct rz_clock *clocks[] = {&timeline->clock, &timeline->unfenced};
  for (size_t i = 0; i < RZ_COUNT(clocks); i++) {
    if (!clocks[i]->times)
      *clocks[i] = (struct rz_clock){rz_private_memory(RZ_COMPONENT_LIMIT * sizeof(uint64_t)),
                                     .room = RZ_COMPONENT_LIMIT};
    rz_clock_clear(clocks[i]);
  }
  rz_journal_close(timeline);
  rz_snapshot_drop(&timeline->fenced);
  timeline->epoch = timeline->horizon = 0;
}

// Finds locks that are taken in orders which could deadlock. A nesting that has been seen before
// costs a hash and one look-up, which writes nothing.
#include "base/index.h"
#include "checkers/deadlock/cycles.h"
#include "checkers/deadlock/waits.h"
#include "findings/finding.h"
#include "findings/locks.h"

static struct rz_lock graph_lock;

void deadlock_on_prepare(void) {
  rz_graph_init();
  rz_cycles_init();
  rz_waits_init();
}

// A thread that has vanished may have left the graph half changed.
void deadlock_on_fork_child(void) {
  if (!rz_lock_try(&graph_lock))
    rz_graph_clear();
  graph_lock = (struct rz_lock){0};
  rz_waits_forked();
}

static void report_inversion(const char *via, struct rz_cycle cycle) {
  uint64_t places = 0;
  for (size_t step = 0; step < cycle.length; step++) {
    struct rz_saved_lock wanted = rz_nesting_of(cycle.edges[step])->lock;
    rz_watch_for_good(&rz_mutexes[wanted.mutex]);
    places |= (uint64_t)1 << (rz_hash(0, wanted.taken) >> 58); // a set, whatever the length
  }
  struct rz_trace stack = rz_trace_get(rz_nesting_of(cycle.edges[0])->lock.taken);
  if (!rz_finding_begin_at("lock-order-inversion", stack, places))
    return;
  rz_record_text("via", via);
  rz_record_number("cycle_length", cycle.length);
  rz_record_open("cycle", '[');
  for (size_t step = 0; step < rz_min(cycle.length, RZ_MOST_STEPS_SHOWN); step++) {
    const struct rz_nested_lock *nesting = rz_nesting_of(cycle.edges[step]);
    rz_record_open(NULL, '{');
    rz_record_thread("thread", nesting->thread);
    rz_record_lock("holds", rz_nested_locks[cycle.edges[step]].lock);
    rz_record_lock("wants", nesting->lock);
    rz_record_close('}');
  }
  rz_record_close(']');
  rz_finding_end();
}

static RZ_NOINLINE void add_nesting(const char *via, const struct rz_acquisition *wanted,
                                    uint64_t hash) {
  RZ_UNDISTURBED {
    rz_lock(&graph_lock);
    const struct rz_nested_lock *nesting = rz_graph_add(hash, wanted, rz_held_locks);
    struct rz_cycle cycle = nesting ? rz_find_cycle(nesting) : (struct rz_cycle){0};
    if (cycle.length)
      report_inversion(via, cycle);
    rz_unlock(&graph_lock);
  }
}

RZ_INLINE uint64_t hash_in_nesting(uint64_t hash, const struct rz_acquisition *acquisition) {
  const struct rz_mutex *mutex = acquisition->mutex;
  uint64_t identity = ((uint64_t)mutex->generation << 38) + (uintptr_t)mutex;
  return rz_hash_finish(rz_hash(hash, identity + (acquisition->how & RZ_SHARED)));
}

// A try cannot be stuck, so no edge leads to it. Edges lead on from the lock that it gets.
RZ_ALWAYS_INLINE void deadlock_on_lock_wanted(const char *via, const struct rz_acquisition *wanted,
                                              const struct rz_acquisition *held) {
  if (RZ_UNLIKELY(held || wanted->how & RZ_TRYING || !rz_options.detect_deadlocks))
    return;
  const struct rz_held_locks *set = rz_held_locks;
  if (set->count) {
    uint64_t hash = hash_in_nesting(0, wanted);
#pragma nounroll
    for (size_t i = 0; i < set->count; i++)
      hash = hash_in_nesting(hash, &set->list[i]);
    if (RZ_UNLIKELY(!rz_graph_knows(hash)))
      add_nesting(via, wanted, hash);
  }
  if (rz_may_wait(wanted))
    rz_wait_begins(wanted);
}

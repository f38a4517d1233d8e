#include "checkers/deadlock/waits.h"

#include "base/index.h"
#include "findings/finding.h"
#include "findings/locks.h"

// By a mutex's number: twice the count of its holders that are joining, and 1 if it is on a cycle.
static _Atomic uint32_t *lock_watchers;
static atomic_bool has_watched_locks;
static struct rz_lock search_lock;

void rz_waits_init(void) {
  lock_watchers = rz_private_memory(RZ_MUTEX_LIMIT * sizeof *lock_watchers);
}
void rz_waits_forked(void) { search_lock = (struct rz_lock){0}; }

void rz_watch_for_good(const struct rz_mutex *mutex) {
  has_watched_locks = true;
  lock_watchers[rz_mutex_number(mutex)] |= 1;
}

static bool is_waiting(const struct rz_thread *thread) {
  return rz_deadlock_thread(thread)->wanted || rz_deadlock_thread(thread)->joined;
}

static bool waits_for(const struct rz_thread *waiter, const struct rz_thread *other) {
  const struct rz_deadlock_thread *wait = rz_deadlock_thread(waiter);
  const struct rz_mutex *wanted = wait->wanted;
  if (other == waiter || !is_waiting(other))
    return false;
  if (!wanted)
    return wait->joined == other->handle;
  const struct rz_acquisition *held = rz_thread_holds(other, wanted);
  return held && !(held->how & wait->how & RZ_SHARED);
}

// The first thread from `candidate` on that is waiting, and that `waiter` waits for.
static struct rz_thread *next_awaited(const struct rz_thread *waiter, struct rz_thread *candidate) {
  while (candidate && !waits_for(waiter, candidate))
    candidate = candidate->next;
  return candidate;
}

// Whether a depth-first search comes back to this thread. Then `awaited` leads round the cycle.
static bool waits_lead_back(void) {
  static uint64_t searches;
  searches++;
  struct rz_thread *candidate = RZ_LOAD(rz_threads);
  for (struct rz_thread *at = rz_self;;) {
    struct rz_thread *next = rz_deadlock_thread(at)->awaited = next_awaited(at, candidate);
    if (next == rz_self || (!next && at == rz_self))
      return next;
    if (!next) {
      candidate = at->next;
      at = rz_deadlock_thread(at)->waiter;
    } else if (rz_deadlock_thread(next)->searched == searches) {
      candidate = next->next;
    } else {
      rz_deadlock_thread(next)->searched = searches;
      rz_deadlock_thread(next)->waiter = at;
      at = next;
      candidate = RZ_LOAD(rz_threads);
    }
  }
}

struct wait_cycle {
  size_t length;
  uint64_t hash; // of its very waits. 0 if there is none
  struct rz_thread *last;
};

// libc itself refuses a join that would close a cycle of joins.
static struct wait_cycle find_wait_cycle(void) {
  struct wait_cycle cycle = {0};
  bool has_lock = false;
  for (struct rz_thread *at = waits_lead_back() ? rz_self : NULL; at;) {
    const struct rz_deadlock_thread *wait = rz_deadlock_thread(at);
    cycle = (struct wait_cycle){cycle.length + 1, rz_hash(rz_hash(cycle.hash, at->id), wait->waits),
                                at};
    has_lock |= wait->wanted != NULL;
    at = wait->awaited == rz_self ? NULL : wait->awaited;
  }
  return has_lock ? cycle : (struct wait_cycle){0};
}

static void record_wait(const struct rz_thread *thread, const struct rz_thread *its_waiter) {
  const struct rz_deadlock_thread *wait = rz_deadlock_thread(thread);
  const struct rz_mutex *needed = rz_deadlock_thread(its_waiter)->wanted;
  const struct rz_acquisition *held = needed ? rz_thread_holds(thread, needed) : NULL;
  struct rz_acquisition wanted = {.mutex = wait->wanted, .trace = wait->trace, .how = wait->how};
  rz_record_open(NULL, '{');
  rz_record_thread("thread", thread->id);
  if (held)
    rz_record_lock("holds", rz_acquisition_save(held));
  if (wanted.mutex)
    rz_record_lock("wants", rz_acquisition_save(&wanted));
  else
    rz_record_trace("joins", rz_trace_get(wait->trace));
  rz_record_close('}');
}

static void report_deadlock(struct wait_cycle cycle) {
  uintptr_t pcs[RZ_TRACE_LIMIT];
  rz_finding_begin_anyway("deadlock", rz_trace_unwind(pcs));
  rz_record_number("cycle_length", cycle.length);
  rz_record_open("cycle", '[');
  const struct rz_thread *waiter = cycle.last;
  for (size_t step = 0; step < rz_min(cycle.length, RZ_MOST_STEPS_SHOWN); step++) {
    record_wait(rz_deadlock_thread(waiter)->awaited, waiter);
    waiter = rz_deadlock_thread(waiter)->awaited;
  }
  rz_record_close(']');
  rz_finding_end_as(RZ_EXIT);
}

// Reports the cycle only if it has the hash `suspected`. Returns its hash.
static uint64_t look_for_deadlock(uint64_t suspected) {
  struct wait_cycle cycle = {0};
  RZ_UNDISTURBED {
    rz_lock(&search_lock);
    cycle = find_wait_cycle();
    if (cycle.length && cycle.hash == suspected)
      report_deadlock(cycle);
    rz_unlock(&search_lock);
  }
  return cycle.hash;
}

// Other threads' notes change as we read them, so a cycle counts only if the same waits last.
static RZ_COLD void check_wait(void) {
  enum { LOOKS = 50, PAUSE_MS = 10 };
  atomic_thread_fence(memory_order_seq_cst); // of two that begin at once, one sees the other
  if (!next_awaited(rz_self, RZ_LOAD(rz_threads)))
    return;
  uint64_t suspected = look_for_deadlock(0);
  for (int steady = 0; suspected && steady < LOOKS;) {
    rz_sleep_ms(PAUSE_MS);
    uint64_t found = look_for_deadlock(steady == LOOKS - 1 ? suspected : 0);
    steady = found == suspected ? steady + 1 : 0;
    suspected = found;
  }
}

RZ_ALWAYS_INLINE void rz_wait_begins(const struct rz_acquisition *wanted) {
  struct rz_deadlock_thread *wait = rz_deadlock_thread(rz_self);
  wait->trace = wanted->trace;
  wait->how = wanted->how;
  wait->waits++;
  RZ_STORE(wait->wanted, wanted->mutex);
  if (RZ_UNLIKELY(RZ_LOAD(has_watched_locks)) && lock_watchers[rz_mutex_number(wanted->mutex)])
    check_wait();
}

RZ_ALWAYS_INLINE void deadlock_on_lock_taken(const char *via, const struct rz_acquisition *taken,
                                             const struct rz_acquisition *held) {
  RZ_STORE(rz_deadlock_thread(rz_self)->wanted, NULL);
}

void deadlock_on_lock_refused(const char *via, const struct rz_acquisition *wanted, int error) {
  RZ_STORE(rz_deadlock_thread(rz_self)->wanted, NULL);
}

static void change_watchers_of_held_locks(int change) {
  for (size_t i = 0; rz_held_locks && i < rz_held_locks->count; i++) {
    has_watched_locks = true;
    lock_watchers[rz_mutex_number(rz_held_locks->list[i].mutex)] += 2 * change;
  }
}

RZ_ALWAYS_INLINE void deadlock_on_join_begin(pthread_t thread, struct rz_wait *join) {
  if (join->may_give_up || !rz_self || !rz_options.detect_deadlocks)
    return;
  struct rz_deadlock_thread *wait = rz_deadlock_thread(rz_self);
  wait->trace = rz_thread_trace(rz_self, __builtin_frame_address(0));
  wait->waits++;
  wait->joined = thread;
  change_watchers_of_held_locks(1);
  if (has_watched_locks)
    check_wait();
}

void deadlock_on_join_end(struct rz_wait *join) {
  if (rz_self && atomic_exchange(&rz_deadlock_thread(rz_self)->joined, 0))
    change_watchers_of_held_locks(-1);
}

void deadlock_on_thread_end(struct rz_thread *thread) {
  RZ_STORE(rz_deadlock_thread(thread)->wanted, NULL);
  RZ_STORE(rz_deadlock_thread(thread)->joined, 0);
}

// A signal handler may jump out of a wait.
void deadlock_on_frames_abandoned(void) {
  if (rz_self)
    deadlock_on_thread_end(rz_self);
}

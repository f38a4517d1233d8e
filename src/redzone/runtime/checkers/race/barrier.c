// Orders what comes before a round of a barrier with what follows it.
//
// A thread that is slow to leave one round must not acquire what a quick one releases in the next,
// so rounds take turns with two keys. That needs our count of arrivals to agree with libc's. Where
// it may not, a thread acquires both.
#include "checkers/race/sync.h"

void race_on_barrier_init(void *barrier, const pthread_barrierattr_t *attributes, unsigned count) {
  int scope = PTHREAD_PROCESS_PRIVATE;
  if (attributes)
    pthread_barrierattr_getpshared(attributes, &scope);
  rz_thread_state *self = rz_enter();
  if (!self)
    return;
  struct rz_stripe *stripe = rz_stripe_lock((rz_key)barrier);
  rz_sync_get((rz_key)barrier)->barrier =
      (struct rz_barrier){.count = scope == PTHREAD_PROCESS_PRIVATE ? count : 0};
  rz_stripe_unlock(stripe);
  rz_leave(self);
}

static bool joins_odd_round(struct rz_sync *state) {
  struct rz_barrier barrier = state->barrier;
  if (!barrier.count)
    return false;
  bool is_odd = barrier.position >= barrier.count;
  // Nobody has left the round before, so there are more threads than a round takes.
  bool is_crowded = barrier.inside >= barrier.position % barrier.count + barrier.count;
  state->barrier =
      (struct rz_barrier){is_crowded ? 0 : barrier.count,
                          (barrier.position + 1UL) % (2UL * barrier.count), barrier.inside + 1};
  return is_odd;
}

// A thread's stay in a barrier. Another may destroy that before this one has quite left.
struct barrier_visit {
  struct rz_sync *state, *own_round, *other_round;
};

void race_on_barrier_arrive(void *barrier, struct rz_wait *wait) {
  struct barrier_visit visit = {NULL, NULL, NULL};
  RZ_WITH_ORDER(self) {
    struct rz_stripe *stripe = rz_stripe_lock((rz_key)barrier);
    visit.state = rz_sync_pin((rz_key)barrier);
    bool is_odd = joins_odd_round(visit.state);
    visit.own_round = rz_sync_pin(RZ_KEY(is_odd ? RZ_ODD_ROUND : RZ_EVEN_ROUND, barrier));
    visit.other_round = rz_sync_pin(RZ_KEY(is_odd ? RZ_EVEN_ROUND : RZ_ODD_ROUND, barrier));
    rz_sync_release(self, visit.own_round->key);
    rz_stripe_unlock(stripe);
  }
  *wait = (struct rz_wait){.notes = {visit.state, visit.own_round, visit.other_round}};
}

void race_on_barrier_leave(struct rz_wait *wait) {
  struct barrier_visit visit = {wait->notes[0], wait->notes[1], wait->notes[2]};
  if (!visit.state)
    return;
  RZ_WITH_ORDER(self) {
    struct rz_stripe *stripe = rz_stripe_lock(visit.state->key);
    visit.state->barrier.inside--;
    rz_sync_acquire(self, visit.own_round);
    if (!visit.state->barrier.count)
      rz_sync_acquire(self, visit.other_round);
    rz_sync_unpin(visit.state);
    rz_sync_unpin(visit.own_round);
    rz_sync_unpin(visit.other_round);
    rz_stripe_unlock(stripe);
  }
}

// A thread is in the barrier until it returns, which a destruction by another must wait for.
RZ_ALWAYS_INLINE void race_on_barrier_left(const char *via, uintptr_t barrier) {
  rz_on_sync_used(via, barrier, 1, false);
}

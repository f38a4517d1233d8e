// The start and the end of threads, joins and forks.
#include "checkers/race/sync.h"

// A creator waits for its thread to begin. By the time anyone can join that, its stack has been
// started afresh, and with it the key of its ending, which lies there.
static RZ_THREAD_LOCAL atomic_int child_has_begun;

void race_on_thread_creating(struct rz_thread *thread) {
  child_has_begun = false;
  rz_race_thread(thread)->has_begun = &child_has_begun;
  rz_thread_state *self = rz_enter();
  if (self) {
    rz_state_prepare(rz_race_thread(thread));
    rz_timeline_begin(&rz_race_thread(thread)->timeline, thread->id, self);
    rz_leave(self);
  }
}

void race_on_thread_created(struct rz_thread *child, bool has_failed) {
  if (has_failed)
    rz_timeline_retire(&rz_race_thread(child)->timeline, true);
  while (!has_failed && !child_has_begun)
    rz_wait(&child_has_begun, false);
}

void race_on_thread_begin(struct rz_thread *thread) {
  rz_start_afresh(thread->stack);
  atomic_int *has_begun = rz_race_thread(thread)->has_begun;
  *has_begun = true;
  rz_wake(has_begun, 1);
}

void race_on_thread_end(struct rz_thread *thread) {
  bool was_in_runtime = rz_in_runtime;
  bool is_own = !rz_self; // or else it has vanished in a fork
  if (is_own) {
    RZ_WITH_ORDER(self) {
      struct rz_stripe *stripe = rz_stripe_lock(RZ_KEY(RZ_ENDING, thread->handle));
      rz_sync_release(self, RZ_KEY(RZ_ENDING, thread->handle));
      rz_stripe_unlock(stripe);
    }
  }
  rz_set_in_runtime();
  if (is_own) {
    rz_own_state = NULL;
    rz_filter_use(NULL);
  }
  rz_timeline_retire(&rz_race_thread(thread)->timeline, is_own);
  if (!was_in_runtime)
    rz_clear_in_runtime();
}

static void note_joined(rz_thread_state *self, pthread_t handle) {
  RZ_FOR_EACH_THREAD (thread) {
    if (RZ_LOAD(thread->state) == RZ_THREAD_RUNNING && thread->handle == handle) {
      self->joined_id = thread->id;
      RZ_STORE(self->joined, thread);
      return;
    }
  }
}

// A new thread may have the same handle before the join has quite returned, so the key is pinned.
void race_on_join_begin(pthread_t thread, struct rz_wait *wait) {
  RZ_WITH_ORDER(self) {
    struct rz_stripe *stripe = rz_stripe_lock(RZ_KEY(RZ_ENDING, thread));
    wait->notes[0] = rz_sync_pin(RZ_KEY(RZ_ENDING, thread));
    rz_stripe_unlock(stripe);
    if (!wait->may_give_up)
      note_joined(self, thread);
  }
}

void race_on_join_end(struct rz_wait *wait) {
  struct rz_sync *ending = wait->notes[0];
  if (!ending)
    return;
  RZ_WITH_STATE (self) {
    RZ_STORE(self->joined, NULL);
    struct rz_stripe *stripe = rz_stripe_lock(ending->key);
    if (wait->has_succeeded)
      rz_sync_acquire(self, ending);
    rz_sync_unpin(ending);
    rz_stripe_unlock(stripe);
    rz_state_try_single_threaded(self);
  }
}

static RZ_THREAD_LOCAL bool was_in_runtime_at_fork;

void race_on_fork_lock_innermost(void) {
  was_in_runtime_at_fork = rz_in_runtime;
  rz_set_in_runtime();
  rz_lock(&rz_components_lock);
  rz_stripes_lock_all();
  rz_lock(&rz_pool_lock);
}

void race_on_fork_unlock(void) {
  rz_unlock(&rz_pool_lock);
  rz_stripes_unlock_all();
  rz_unlock(&rz_components_lock);
  if (!was_in_runtime_at_fork)
    rz_clear_in_runtime();
}

void race_on_fork_child(void) {
  RZ_WITH_STATE (self) {
    rz_acquire_everything(self);
    rz_state_try_single_threaded(self);
  }
}

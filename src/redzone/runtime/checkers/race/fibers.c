// The fibers that a program tells of, each of which counts as a thread of its own.
//
// A thread's state holds the timeline of whatever it runs, and a switch exchanges that.
#include "checkers/race/epochs.h"
#include "checkers/race/thread_state.h"
#include "process/locks.h"

struct rz_fiber {
  struct rz_timeline timeline; // while it does not run
  struct rz_held_locks *locks; // null for those of a thread
  struct rz_held_locks own_locks;
  int ignore_depth;
  struct rz_fiber *next_unused;
};

static RZ_THREAD_LOCAL struct rz_fiber *running_fiber;
static struct rz_fiber *unused_fibers; // under the pool's lock; they keep their clocks' memory

static struct rz_fiber *new_fiber(void) {
  rz_lock(&rz_pool_lock);
  struct rz_fiber *fiber = unused_fibers;
  if (fiber)
    unused_fibers = fiber->next_unused;
  rz_unlock(&rz_pool_lock);
  return fiber ?: rz_pool_extend(sizeof *fiber);
}

RZ_EXPORT struct rz_fiber *__tsan_get_current_fiber(void) {
  return running_fiber = running_fiber ?: rz_pool_extend(sizeof *running_fiber);
}

RZ_EXPORT struct rz_fiber *__tsan_create_fiber(void) {
  struct rz_fiber *fiber = NULL;
  RZ_WITH_STATE (self) {
    fiber = new_fiber();
    *fiber = (struct rz_fiber){.timeline = fiber->timeline, .locks = &fiber->own_locks};
    rz_thread_id id = rz_thread_new_id();
    rz_thread_origins[id].created =
        rz_thread_trace(rz_race_owner(self), __builtin_frame_address(0));
    rz_thread_origins[id].parent = self->timeline.id;
    rz_timeline_begin(&fiber->timeline, id, self);
  }
  return fiber;
}

RZ_EXPORT void __tsan_destroy_fiber(struct rz_fiber *fiber) {
  if (!fiber || !fiber->locks || fiber == running_fiber)
    return;
  RZ_WITH_STATE (self) {
    rz_timeline_retire(&fiber->timeline, true);
    rz_lock(&rz_pool_lock);
    fiber->next_unused = unused_fibers;
    unused_fibers = fiber;
    rz_unlock(&rz_pool_lock);
    rz_state_try_single_threaded(self);
  }
}

RZ_EXPORT void __tsan_set_fiber_name(const struct rz_fiber *fiber, const char *name) {
  if (fiber && name && rz_own_state)
    rz_thread_set_name((fiber == running_fiber ? &rz_own_state->timeline : &fiber->timeline)->id,
                       name);
}

RZ_EXPORT void __tsan_switch_to_fiber(struct rz_fiber *fiber, unsigned flags) {
  enum { WITHOUT_ORDER = 1 };
  struct rz_fiber *left = __tsan_get_current_fiber();
  if (!fiber || fiber == left)
    return;
  RZ_WITH_STATE (self) {
    struct rz_snapshot before = {0};
    rz_snapshot_take(&before, rz_open_timeline(self));
    rz_end_epoch(self);
    left->timeline = self->timeline;
    left->ignore_depth = rz_ignore_depth;

    running_fiber = fiber;
    self->timeline = fiber->timeline;
    rz_ignore_depth = fiber->ignore_depth;
    rz_state_forget_keys(self);
    rz_held_locks_switch(fiber->locks);
    if (!(flags & WITHOUT_ORDER))
      rz_learn_snapshot(rz_open_timeline(self), before);
    rz_snapshot_drop(&before);
  }
}

// The order that locks give.
#include "checkers/race/order.h"

#include "checkers/race/access.h"
#include "checkers/race/sync.h"

RZ_NOINLINE void rz_release(rz_key key) {
  if (rz_ignores(RZ_IGNORE_ORDER))
    return;
  RZ_WITH_ORDER(self) {
    struct rz_stripe *stripe = rz_stripe_lock(key);
    rz_sync_release(self, key);
    rz_stripe_unlock(stripe);
  }
}

RZ_NOINLINE void rz_acquire(rz_key key) {
  RZ_WITH_ORDER(self) {
    if (rz_ignores(RZ_IGNORE_ORDER) || rz_sync_is_known(self, key, true))
      continue;
    struct rz_stripe *stripe = rz_stripe_lock(key);
    rz_sync_take(self, key, true);
    rz_stripe_unlock(stripe);
  }
}

RZ_ALWAYS_INLINE void race_on_release(rz_key key) { rz_release(key); }
RZ_ALWAYS_INLINE void race_on_acquire(rz_key key) { rz_acquire(key); }
void race_on_exit_called(void) { rz_acquire(RZ_KEY_EXIT); }

void race_on_acquire_all(void) {
  RZ_WITH_ORDER(self)
  rz_acquire_everything(self);
}

// Uses of a lock don't race with each other, but do with its making and its destruction. Taking one
// is only checked: its release stands for it, and that comes after all the uses before.
RZ_NOINLINE void race_on_sync_used(const char *via, uintptr_t object, size_t size, bool is_taking) {
  struct rz_access use = rz_access_from(__builtin_frame_address(0), via, object, 1, RZ_ATOMIC_READ);
  RZ_WITH_STATE (self)
    is_taking ? rz_access_check(self, &use) : rz_access_record(self, &use);
}

void race_on_sync_renewed(uintptr_t object) {
  RZ_WITH_STATE (self)
    rz_syncs_forget((struct rz_range){object, object + 1});
}

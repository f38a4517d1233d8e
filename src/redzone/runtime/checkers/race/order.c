// The order that locks give.
#include "checkers/race/order.h"

#include "checkers/race/access.h"
#include "checkers/race/sync.h"

void rz_release(rz_key key) {
  RZ_WITH_STATE (self) {
    struct rz_stripe *stripe = rz_stripe_lock(key);
    rz_sync_release(self, key);
    rz_stripe_unlock(stripe);
  }
}

void rz_acquire(rz_key key) {
  RZ_WITH_STATE (self) {
    if (rz_sync_is_known(self, key, true))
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
  RZ_WITH_STATE (self)
    rz_acquire_everything(self);
}

// Uses of a lock don't race with each other, but do with its making and its destruction.
void race_on_sync_used(const char *via, uintptr_t object, size_t size) {
  RZ_WITH_STATE (self)
    rz_access_from(self, __builtin_frame_address(0), via, object, 1, 0);
}

void race_on_sync_renewed(uintptr_t object) {
  RZ_WITH_STATE (self)
    rz_syncs_forget((struct rz_range){object, object + 1});
}

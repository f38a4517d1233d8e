// The order that locks and descriptors give.
#include "checkers/race/order.h"

#include "checkers/race/access.h"
#include "checkers/race/sync.h"

#include <sys/stat.h>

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

// Both ends of a pipe have one inode. Those of a connection don't, so all sockets share a key.
static rz_key key_of_descriptor(int fd) {
  struct stat file = {0};
  RZ_SYSCALL(fstat, fd, &file);
  return S_ISSOCK(file.st_mode) ? RZ_KEY_SOCKETS : RZ_KEY_INODE(file.st_ino);
}

void race_on_descriptor_release(int fd) {
  if (rz_is_single_threaded())
    return;
  rz_release(key_of_descriptor(fd));
  rz_release(RZ_KEY_ANY_DESCRIPTOR);
}

void race_on_descriptor_acquire(int fd) {
  if (!rz_is_single_threaded())
    rz_acquire(key_of_descriptor(fd));
}

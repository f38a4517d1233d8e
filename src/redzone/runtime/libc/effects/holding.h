// The effects by which a row says what a function does to a lock. Through process/locks.h they
// announce rz_on_lock_wanted, rz_on_lock_taken and their kin.
#pragma once

#include "process/locks.h"

#include <errno.h>
#include <threads.h>

// Its address and its kind. C11's mutex is a pthread_mutex_t by another name.
#define LOCK_AT(lock) \
  (uintptr_t)(lock), \
      _Generic(lock, pthread_rwlock_t *: RZ_RWLOCK, int *: RZ_SPIN_LOCK, default: RZ_MUTEX)

#define MAKES_LOCK(lock) \
  (result == 0 ? rz_lock_made(__builtin_frame_address(0), LOCK_AT(lock)) : (void)0)
#define DESTROYED_LOCK(lock, error) rz_lock_destroyed(via, LOCK_AT(lock), error)

#define WANTS(lock, how) \
  struct rz_acquisition acquisition; \
  rz_lock_wanted(&acquisition, via, __builtin_frame_address(0), LOCK_AT(lock), how)
// A robust mutex is also held after EOWNERDEAD.
#define HOLDS rz_lock_answered(&acquisition, via, result == EOWNERDEAD ? 0 : result)

#define UNLOCKS(lock) rz_lock_giving(via, LOCK_AT(lock), RZ_EITHER_WAY)

// A wait on a condition ends only once it has its mutex again, even if it is cancelled.
#define LENDS(mutex) \
  struct rz_loan loan __attribute__((cleanup(rz_loan_end))) = {via, .was_held = UNLOCKS(mutex)}; \
  rz_lock_wanted(&loan.acquisition, via, __builtin_frame_address(0), LOCK_AT(mutex), RZ_EXCLUSIVE)

struct rz_loan {
  const char *via;
  bool was_held;
  struct rz_acquisition acquisition;
};

RZ_INLINE void rz_loan_end(struct rz_loan *loan) {
  rz_lock_answered(&loan->acquisition, loan->via, loan->was_held ? 0 : EPERM);
}

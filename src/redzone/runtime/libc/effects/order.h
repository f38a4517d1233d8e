// The effects by which a row says how a function orders threads.
#pragma once

#include "events.h"
#include "process/keys.h"

#include <errno.h>
#include <threads.h>

#define RELEASES(object) rz_on_release((rz_key)(object))
#define ACQUIRES(object) rz_on_acquire((rz_key)(object))

// A robust mutex is also held after EOWNERDEAD.
#define HAS_LOCK (result == 0 || result == EOWNERDEAD)
_Static_assert(thrd_success == 0, "C11's functions share these effects");
#define TOOK(object) (HAS_LOCK ? ACQUIRES(object) : (void)0)

// Readers are not ordered among themselves, so only a writer acquires what they release.
#define TOOK_ALONE(lock) (TOOK(lock), TOOK(RZ_KEY(RZ_READERS, lock)))
#define RELEASES_EITHER_WAY(lock) \
  RELEASES(RZ_KEY((lock)->__data.__cur_writer ? RZ_ITSELF : RZ_READERS, lock))

// A waiter that is cancelled has its mutex again before its clean-up handlers run.
#define LETS_GO_OF(mutex) \
  RELEASES(mutex); \
  rz_key held __attribute__((cleanup(rz_acquire_again), unused)) = (rz_key)(mutex)

RZ_INLINE void rz_acquire_again(const rz_key *mutex) { rz_on_acquire(*mutex); }

#define MAKES_BARRIER(barrier, attributes, count) rz_on_barrier_init(barrier, attributes, count)
#define MEETS_AT(barrier) \
  struct rz_wait wait __attribute__((cleanup(rz_on_barrier_leave))) = {0}; \
  rz_on_barrier_arrive(barrier, &wait)
#define LINGERS_IN(barrier) rz_on_barrier_left(via, (uintptr_t)(barrier))

// What a thread did before it wrote to a descriptor happens before the reading of that.
#define SIGNALS(fd) rz_on_descriptor_release(fd)
#define HEARD(fd) (result >= 0 ? rz_on_descriptor_acquire(fd) : (void)0)
#define HEARD_ANY (result > 0 ? ACQUIRES(RZ_KEY_ANY_DESCRIPTOR) : (void)0)

#define RAISES(number) RELEASES(RZ_KEY_SIGNAL(number))
#define CAUGHT(number) ((number) > 0 ? ACQUIRES(RZ_KEY_SIGNAL(number)) : (void)0)

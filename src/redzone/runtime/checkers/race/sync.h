// The clock behind each key. The keys of a line are listed in its chunk, and guarded by one of a
// fixed set of locks, its stripe. Callers are between rz_enter and rz_leave.
#pragma once

#include "checkers/race/thread_state.h"

struct rz_barrier {
  uint32_t count;    // 0 if its rounds cannot be told apart
  uint32_t position; // of the next to arrive, in two rounds
  uint32_t inside;
};

// The join of releases that do not know of each other.
struct rz_merged {
  struct rz_clock clock;
  uint64_t known_by; // the name of a timeline that has acquired all of it, or 0
  uint64_t times[];
};

// Its clock is `last` for as long as each release knows of the one before, as those of a mutex do.
struct rz_sync {
  struct rz_sync *next;
  rz_key key;
  struct rz_snapshot last;
  struct rz_merged *merged; // or null
  union __attribute__((packed, aligned(4))) {
    uint64_t releasers; // of an atomic: a bit for each component, modulo 64, that heads a sequence
    struct rz_barrier barrier;
    bool is_held; // of an OpenMP lock
  };
  uint32_t pins : 31; // while there are any, it outlives its key
  uint32_t is_listed : 1;
};

// The version is odd while the stripe is locked, and rises when one of its clocks changes.
struct rz_stripe {
  _Alignas(64) _Atomic uint64_t version;
  bool has_changed;
  struct rz_sync *unused;
};

void rz_syncs_init(void);

struct rz_stripe *rz_stripe_of(rz_key key);
struct rz_stripe *rz_stripe_lock(rz_key key);
void rz_stripe_unlock(struct rz_stripe *stripe);
void rz_stripes_lock_all(void);
void rz_stripes_unlock_all(void);

// Whether the thread has all that the key can give it. It takes no lock. Unless `acquires`, it is
// enough that its next acquire fence will have.
bool rz_sync_is_known(rz_thread_state *self, rz_key key, bool acquires);

// Forget the keys in a range, which lies in one page.
void rz_syncs_forget(struct rz_range range);

// The rest need the key's stripe to be locked.

struct rz_sync *rz_sync_find(rz_key key); // null if there is none
struct rz_sync *rz_sync_get(rz_key key);  // made if need be
struct rz_sync *rz_sync_pin(rz_key key);  // the same, to be kept after the stripe is unlocked
void rz_sync_unpin(struct rz_sync *sync);

// Join its clock to the thread's.
void rz_sync_acquire(rz_thread_state *self, struct rz_sync *sync);

// The same for a key's. Unless `acquires`, that is kept for the thread's next acquire fence.
void rz_sync_take(rz_thread_state *self, rz_key key, bool acquires);

// Join the thread's clock to the key's, after which its epoch ends.
struct rz_sync *rz_sync_release(rz_thread_state *self, rz_key key);

// The same for the clock that it had at its last release fence.
void rz_sync_release_fenced(rz_thread_state *self, struct rz_sync *sync);

void rz_sync_clear(struct rz_sync *sync);

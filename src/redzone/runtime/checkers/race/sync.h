// The clock behind each key. The keys of a line are listed in its chunk, and guarded by one of a
// fixed set of locks, its stripe. Callers are between rz_enter and rz_leave.
#pragma once

#include "checkers/race/thread_state.h"

struct rz_barrier {
  uint64_t arrived, left;
  uint32_t count; // 0 if its rounds cannot be told apart
};

struct rz_sync {
  struct rz_sync *next;
  rz_key key;
  struct rz_clock clock;
  union {
    uint64_t releasers; // of an atomic: a bit for each component, modulo 64, that heads a sequence
    struct rz_barrier barrier;
    bool is_held; // of an OpenMP lock
  };
  uint32_t pins; // while there are any, it outlives its key
  bool is_listed;
};

// The version is odd while the stripe is locked, and rises when one of its clocks changes.
struct rz_stripe {
  _Alignas(64) _Atomic uint64_t version;
  bool has_changed;
  void *free_lists[20]; // a list of free blocks for each power of two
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

// Forget the keys in a range, which lies in one line.
void rz_syncs_forget(struct rz_range range);

// The rest need the key's stripe to be locked.

struct rz_sync *rz_sync_find(rz_key key); // null if there is none
struct rz_sync *rz_sync_get(rz_key key);  // made if need be
struct rz_sync *rz_sync_pin(rz_key key);  // the same, to be kept after the stripe is unlocked
void rz_sync_unpin(struct rz_sync *sync);

// Join the key's clock to the thread's or, unless `acquires`, keep it for its next acquire fence.
void rz_sync_take(rz_thread_state *self, rz_key key, bool acquires);

// Join one of the thread's clocks to the key's.
void rz_sync_give(struct rz_sync *sync, const struct rz_clock *clock);
void rz_sync_clear(struct rz_sync *sync);

// The same for its own, after which its epoch ends.
struct rz_sync *rz_sync_release(rz_thread_state *self, rz_key key);

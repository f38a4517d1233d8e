// Atomic operations and fences, by their memory order.
//
// The clock of an atomic's key is that of the release sequences that its value belongs to. So that
// the two change together, checked code makes each operation while the key's stripe is locked:
//
//   stripe = __redzone_atomic_begin(address)
//   the operation itself
//   __redzone_atomic_end(stripe, address, size, operation, order)
//
// Orders are C's __ATOMIC_ constants. instrument/race/atomics.py is the other end.
#include "checkers/race/atomics.h"

#include "base/options.h"
#include "checkers/race/access.h"
#include "checkers/race/epochs.h"

// Compilers treat consume as acquire. The high bits are hints for lock elision.
RZ_INLINE bool acquires(int order) {
  return ((order & 7) != __ATOMIC_RELAXED && (order & 7) != __ATOMIC_RELEASE) ||
         rz_options.force_seq_cst_atomics;
}
RZ_INLINE bool releases(int order) {
  return (order & 7) >= __ATOMIC_RELEASE || rz_options.force_seq_cst_atomics;
}

RZ_INLINE void record_atomic(rz_thread_state *self, const void *frame, uintptr_t address,
                             size_t size, enum rz_atomic operation) {
  enum rz_kind kind = operation & RZ_ATOMIC_WRITES ? RZ_ATOMIC_WRITE : RZ_ATOMIC_READ;
  struct rz_access access = rz_access_from(frame, NULL, address, size, kind);
  if (!(operation & RZ_ATOMIC_UNCHECKED))
    rz_access_record(self, &access);
}

// An update continues every release sequence. A store ends them, though by C11 not those that its
// own thread heads. After a release fence, a relaxed write releases what came before the fence.
RZ_INLINE void publish(rz_thread_state *self, rz_key key, bool is_update, int order) {
  uint64_t own_bit = (uint64_t)1 << self->timeline.component % 64;
  struct rz_sync *sync = is_update ? NULL : rz_sync_find(key);
  if (sync && (releases(order) || !(sync->releasers & own_bit)))
    rz_sync_clear(sync);
  if (releases(order)) {
    rz_sync_release(self, key)->releasers |= own_bit;
  } else if (self->timeline.fenced.journal) {
    sync = rz_sync_get(key);
    rz_sync_release_fenced(self, sync);
    sync->releasers |= own_bit;
  }
}

// Null if nothing is to be ordered.
RZ_EXPORT struct rz_stripe *__redzone_atomic_begin(const volatile char *address) {
  if (rz_is_single_threaded() || rz_ignores(RZ_IGNORE_ORDER))
    return NULL;
  (void)*address; // a fault must come while nothing is locked
  return rz_enter() ? rz_stripe_lock((rz_key)address) : NULL;
}

RZ_NOINLINE void rz_atomic_end(const void *frame, struct rz_stripe *stripe, uintptr_t address,
                               size_t size, enum rz_atomic operation, int order) {
  rz_thread_state *self = stripe ? rz_own_state : rz_enter();
  if (!self)
    return;
  if (stripe && operation & RZ_ATOMIC_READS)
    rz_sync_take(self, address, acquires(order));
  record_atomic(self, frame, address, size, operation);
  if (stripe && operation & RZ_ATOMIC_WRITES)
    publish(self, address, operation & RZ_ATOMIC_READS, order);
  if (stripe)
    rz_stripe_unlock(stripe);
  rz_leave(self);
}

RZ_EXPORT void __redzone_atomic_end(struct rz_stripe *stripe, uintptr_t address, size_t size,
                                    enum rz_atomic operation, int order) {
  rz_atomic_end(__builtin_frame_address(0), stripe, address, size, operation, order);
}

RZ_INLINE uint64_t load_value(uintptr_t address, size_t size) {
  switch (size) {
  case 1:
    return *(_Atomic uint8_t *)address;
  case 2:
    return *(_Atomic uint16_t *)address;
  case 4:
    return *(_Atomic uint32_t *)address;
  default:
    return *(_Atomic uint64_t *)address;
  }
}

// A load of up to 8 bytes is made here, where it seldom needs the lock.
RZ_EXPORT uint64_t __redzone_atomic_load(uintptr_t address, size_t size, enum rz_atomic operation,
                                         int order) {
  rz_thread_state *self = (load_value(address, size), rz_enter());
  uint64_t value = load_value(address, size);
  if (!self)
    return value;
  if (!rz_ignores(RZ_IGNORE_ORDER) && !rz_sync_is_known(self, address, acquires(order))) {
    struct rz_stripe *stripe = rz_stripe_lock(address);
    value = load_value(address, size);
    rz_sync_take(self, address, acquires(order));
    rz_stripe_unlock(stripe);
  }
  record_atomic(self, __builtin_frame_address(0), address, size, operation);
  rz_leave(self);
  return value;
}

RZ_EXPORT void __redzone_atomic_fence(int order) {
  RZ_WITH_ORDER(self) {
    struct rz_timeline *timeline = rz_open_timeline(self);
    if (acquires(order)) {
      rz_learn_clock(timeline, &timeline->unfenced);
      rz_clock_clear(&timeline->unfenced);
    }
    if (releases(order)) {
      rz_snapshot_take(&timeline->fenced, timeline);
      rz_end_epoch(self);
    }
  }
}

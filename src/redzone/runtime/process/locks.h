// The locks that each thread holds. Rows of the libc table and annotations say here what they do to
// a lock, and this announces it. Taking or giving one writes only to the thread's own memory.
#pragma once

#include "process/mutexes.h"
#include "process/thread.h"

// How a lock is asked for, or given.
enum {
  RZ_EXCLUSIVE = 0,
  RZ_SHARED = 1 << 0,
  RZ_TRYING = 1 << 1,      // the call gives up, at once or after a time
  RZ_UNANNOUNCED = 1 << 2, // the program tells of the lock only once it has it
  RZ_EITHER_WAY = 1 << 3,  // it is given as it was taken
  RZ_ALL_LEVELS = 1 << 4,  // of a recursive lock
  RZ_MAY_BE_HELD = 1 << 5, // the thread holds more locks than it can list
};

struct rz_acquisition {
  struct rz_mutex *mutex; // null if it is not followed
  uint32_t tenure;
  rz_trace_id trace;
  uint32_t levels;
  uint32_t how;
  uint64_t hash; // its part of the sum
};

// Zeroed, it holds nothing. Other threads may read it, and must expect it to change.
struct rz_held_locks {
  uint32_t count;
  uint32_t unlisted;                                    // how many more it holds than fit
  uint64_t hash;                                        // while it is switched out
  struct rz_acquisition list[RZ_TRACKS_LOCKS ? 64 : 1]; // the latest last
};

struct rz_locks_thread {
  _Atomic(struct rz_held_locks *) current; // its own, or a fiber's
  struct rz_held_locks own;
};
RZ_THREAD_STATE(locks);

// Null until the thread first uses a lock, and again after it has ended.
extern RZ_THREAD_LOCAL struct rz_held_locks *rz_held_locks;

// Of the locks that the thread holds, with where and how it took them. 0 if it holds none.
//
// It takes few values: of the mutexes that were first taken with one stack, only the first eight
// are named in it, and in what is saved.
extern RZ_THREAD_LOCAL uint64_t rz_held_locks_hash;

// From now on the thread uses a fiber's set or, for null, its own.
void rz_held_locks_switch(struct rz_held_locks *set);

// Whether the call may wait for as long as another thread holds the lock.
RZ_INLINE bool rz_may_wait(const struct rz_acquisition *wanted) {
  return !(wanted->how & (RZ_TRYING | RZ_UNANNOUNCED));
}

// False once the mutex has gone, or another thread has unlocked it.
RZ_INLINE bool rz_is_still_held(const struct rz_acquisition *held) {
  return held->tenure == held->mutex->tenure;
}

// Null if the set, which may be another thread's or null, does not hold it.
struct rz_acquisition *rz_held_locks_find(struct rz_held_locks *set, const struct rz_mutex *mutex);

// The same for the set that a thread is using.
RZ_INLINE struct rz_acquisition *rz_thread_holds(const struct rz_thread *thread,
                                                 const struct rz_mutex *mutex) {
  return rz_held_locks_find(rz_locks_thread(thread)->current, mutex);
}

struct rz_saved_lock {
  uint32_t mutex; // its number; 0 if it is not named
  uint32_t generation;
  rz_trace_id made, taken;
  bool is_shared;
};

struct rz_saved_locks {
  uint32_t count;
  struct rz_saved_lock list[];
};

struct rz_saved_lock rz_acquisition_save(const struct rz_acquisition *acquisition);

// A lasting number for the set that the thread holds. 0 if that is empty. It takes no lock, and
// calls nothing of libc.
uint32_t rz_held_locks_save(void);
const struct rz_saved_locks *rz_saved_locks(uint32_t saved);

// What the program does. `via` is the function that it called, and `frame` is that one's.

void rz_lock_made(const void *frame, uintptr_t address, enum rz_mutex_kind kind);
void rz_lock_destroyed(const char *via, uintptr_t address, enum rz_mutex_kind kind, int error);

// Before a call that takes a lock, and after it. `error` is 0 if it succeeded.
void rz_lock_wanted(struct rz_acquisition *acquisition, const char *via, const void *frame,
                    uintptr_t address, enum rz_mutex_kind kind, unsigned how);
void rz_lock_answered(struct rz_acquisition *acquisition, const char *via, int error);

// Before a call that gives one. Returns how many levels that gives, or 0 if the thread holds none.
unsigned rz_lock_giving(const char *via, uintptr_t address, enum rz_mutex_kind kind, unsigned how);

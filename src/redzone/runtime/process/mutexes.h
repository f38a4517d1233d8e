// A record for each of the program's locks, which are all called mutexes here. Nothing takes a
// lock, and only making or forgetting a mutex writes to its record.
//
// A record stays with its address for good, and a generation tells apart the mutexes that have
// lived there. One that is initialised statically, as a std::mutex on the stack is, comes and goes
// with no call. So we put the record's number in bytes that glibc leaves unused, and that an
// initialiser clears.
#pragma once

#include "events.h"
#include "process/trace.h"

// Otherwise all of this is compiled away.
#define RZ_TRACKS_LOCKS (RZ_IS_HEARD(rz_on_lock_wanted) || RZ_IS_HEARD(rz_on_lock_taken))

enum rz_mutex_kind : uint8_t { RZ_MUTEX, RZ_RWLOCK, RZ_SPIN_LOCK, RZ_ANNOTATED_LOCK };

// Parts of the `__kind` of glibc's mutex, which is -1 once that is destroyed.
enum {
  RZ_MUTEX_TYPE = 3,
  RZ_MUTEX_ROBUST = 16,
  RZ_MUTEX_INHERITS_PRIORITY = 32,
  RZ_MUTEX_HAS_CEILING = 64,
  RZ_MUTEX_PROCESS_SHARED = 128,
};

struct rz_mutex {
  uintptr_t address;
  _Atomic uint32_t generation; // odd while a mutex lives there
  _Atomic uint32_t tenure;     // rises to void all that threads have noted of holding it
  rz_trace_id made;            // 0 if no call did that
  uint32_t next;               // in its line of memory
  enum rz_mutex_kind kind;
  _Atomic enum : uint8_t { RZ_NEVER_TAKEN, RZ_NAMED, RZ_ONE_OF_MANY } naming; // see locks.h
  bool is_static; // it cannot be destroyed
  bool is_declared_not_static;
};

// Numbers start at 1. A checker keeps its own state in an array of this length.
enum { RZ_MUTEX_LIMIT = 1 << 28 };
extern struct rz_mutex *rz_mutexes;

RZ_INLINE uint32_t rz_mutex_number(const struct rz_mutex *mutex) { return mutex - rz_mutexes; }
RZ_INLINE bool rz_mutex_is_live(const struct rz_mutex *mutex) { return mutex->generation % 2; }

// Whether libc refuses to unlock it for a thread that does not hold it.
RZ_INLINE bool rz_mutex_checks_owner(const struct rz_mutex *mutex) {
  int kind = mutex->kind == RZ_MUTEX ? ((pthread_mutex_t *)mutex->address)->__data.__kind : 0;
  return (kind & RZ_MUTEX_TYPE) == PTHREAD_MUTEX_RECURSIVE ||
         (kind & RZ_MUTEX_TYPE) == PTHREAD_MUTEX_ERRORCHECK ||
         kind & (RZ_MUTEX_ROBUST | RZ_MUTEX_INHERITS_PRIORITY);
}

void rz_mutexes_init(void);

// The mutex at `address`, which begins to live now if need be. Null if there is no room.
struct rz_mutex *rz_mutex_at(uintptr_t address, enum rz_mutex_kind kind);

// Null unless one lives there.
struct rz_mutex *rz_mutex_find(uintptr_t address);

// Whether its bytes show that it has gone with no call. Its memory need not be mapped.
bool rz_mutex_is_overwritten(const struct rz_mutex *mutex);

void rz_mutex_forget(struct rz_mutex *mutex);
void rz_mutexes_forget(struct rz_range range);

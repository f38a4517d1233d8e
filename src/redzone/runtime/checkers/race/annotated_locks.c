// The program's own kinds of lock, as its annotations describe them. What a lock does between a
// `pre` and its `post` neither races nor orders.
#include "checkers/race/annotations.h"
#include "checkers/race/ignoring.h"
#include "checkers/race/thread_state.h"
#include "process/locks.h"
#include "process/start.h"

#include <errno.h>

// The flags of <sanitizer/tsan_interface.h>.
enum {
  MUTEX_IS_STATIC = 1 << 0,
  MUTEX_FOR_READING = 1 << 3,
  MUTEX_TRY = 1 << 4,
  MUTEX_TRY_FAILED = 1 << 5,
  MUTEX_TAKES_LEVELS = 1 << 6,
  MUTEX_GIVES_ALL_LEVELS = 1 << 7,
  MUTEX_IS_NOT_STATIC = 1 << 8,
};

static void ignore_lock_workings(int change) {
  rz_ignore_depth += change * (RZ_IGNORE_ACCESSES + RZ_IGNORE_ORDER);
}

// A lock that another's workings take, as their allocator does, still orders what it guards: that
// may next be used outside. Workings add to both counts, and AnnotateIgnoreSyncBegin to only one.
static void order_by_lock(void (*order)(rz_key), rz_key key) {
  int depth = rz_ignore_depth;
  if ((uint8_t)(depth / RZ_IGNORE_ORDER) <= (uint8_t)(depth / RZ_IGNORE_ACCESSES))
    rz_ignore_depth %= RZ_IGNORE_ORDER;
  order(key);
  rz_ignore_depth = depth;
}

RZ_INLINE unsigned how_of(unsigned flags) {
  return (flags & MUTEX_FOR_READING ? RZ_SHARED : 0) | (flags & MUTEX_TRY ? RZ_TRYING : 0) |
         (flags & MUTEX_GIVES_ALL_LEVELS ? RZ_ALL_LEVELS : 0);
}

// A lock that has no constructor brings these with each use.
static void note_creation_flags(struct rz_mutex *mutex, unsigned flags) {
  if (mutex && flags & MUTEX_IS_STATIC && !mutex->is_static)
    mutex->is_static = true;
  if (mutex && flags & MUTEX_IS_NOT_STATIC && !mutex->is_declared_not_static)
    mutex->is_declared_not_static = true;
}

// A static one may have been in use before its constructor ran.
RZ_INLINE void create_lock(const char *via, uintptr_t lock, unsigned flags) {
  rz_ensure_ready();
  if (!(flags & MUTEX_IS_STATIC)) {
    rz_on_access(via, lock, 1, true);
    rz_lock_made(__builtin_frame_address(0), lock, RZ_ANNOTATED_LOCK);
  }
  note_creation_flags(rz_mutex_at(lock, RZ_ANNOTATED_LOCK), flags);
}

RZ_INLINE void destroy_lock(const char *via, uintptr_t lock, unsigned flags) {
  rz_ensure_ready();
  const struct rz_mutex *mutex = rz_mutex_find(lock);
  if (!mutex || mutex->is_static || flags & MUTEX_IS_STATIC ||
      (flags & MUTEX_IS_NOT_STATIC && !mutex->is_declared_not_static))
    return;
  rz_lock_destroyed(via, lock, RZ_ANNOTATED_LOCK, 0);
  rz_on_access(via, lock, 1, true);
  rz_on_sync_renewed(lock);
}

// `how` says whether the program has told of its wish.
RZ_INLINE void take_lock(const char *via, uintptr_t lock, unsigned flags, unsigned how,
                         int levels) {
  struct rz_acquisition acquisition;
  rz_lock_wanted(&acquisition, via, __builtin_frame_address(0), lock, RZ_ANNOTATED_LOCK,
                 how_of(flags) | how);
  note_creation_flags(acquisition.mutex, flags);
  if (flags & MUTEX_TAKES_LEVELS && levels > 0)
    acquisition.levels = levels;
  rz_lock_answered(&acquisition, via, flags & MUTEX_TRY_FAILED ? EBUSY : 0);
  if (flags & MUTEX_TRY_FAILED)
    return;
  rz_on_sync_used(via, lock, 1, false);
  order_by_lock(rz_acquire, lock);
  if (!(flags & MUTEX_FOR_READING))
    order_by_lock(rz_acquire, RZ_KEY(RZ_READERS, lock));
}

RZ_INLINE unsigned give_lock(const char *via, uintptr_t lock, unsigned flags) {
  unsigned levels = rz_lock_giving(via, lock, RZ_ANNOTATED_LOCK, how_of(flags));
  rz_on_sync_used(via, lock, 1, false);
  order_by_lock(rz_release, RZ_KEY(flags & MUTEX_FOR_READING ? RZ_READERS : RZ_ITSELF, lock));
  return levels;
}

RZ_EXPORT void __tsan_mutex_create(uintptr_t lock, unsigned flags) {
  create_lock(__func__, lock, flags);
}

RZ_EXPORT void __tsan_mutex_destroy(uintptr_t lock, unsigned flags) {
  destroy_lock(__func__, lock, flags);
}

RZ_EXPORT void __tsan_mutex_pre_lock(uintptr_t lock, unsigned flags) {
  struct rz_acquisition wish;
  if (!(flags & MUTEX_TRY))
    rz_lock_wanted(&wish, __func__, __builtin_frame_address(0), lock, RZ_ANNOTATED_LOCK,
                   how_of(flags));
  ignore_lock_workings(1);
}

// Any wait has been announced, and is over.
RZ_EXPORT void __tsan_mutex_post_lock(uintptr_t lock, unsigned flags, int levels) {
  ignore_lock_workings(-1);
  take_lock(__func__, lock, flags, RZ_TRYING, levels);
}

RZ_EXPORT int __tsan_mutex_pre_unlock(uintptr_t lock, unsigned flags) {
  unsigned levels = give_lock(__func__, lock, flags);
  ignore_lock_workings(1);
  return flags & MUTEX_FOR_READING ? 0 : (int)levels;
}

RZ_EXPORT void __tsan_mutex_post_unlock(void) { ignore_lock_workings(-1); }
RZ_EXPORT void __tsan_mutex_pre_signal(void) { ignore_lock_workings(1); }
RZ_EXPORT void __tsan_mutex_post_signal(void) { ignore_lock_workings(-1); }
RZ_EXPORT void __tsan_mutex_pre_divert(void) { ignore_lock_workings(-1); }
RZ_EXPORT void __tsan_mutex_post_divert(void) { ignore_lock_workings(1); }

RZ_ANNOTATION(AnnotateRWLockCreate, uintptr_t lock) {
  create_lock("AnnotateRWLockCreate", lock, 0);
}

RZ_ANNOTATION(AnnotateRWLockCreateStatic, uintptr_t lock) {
  create_lock("AnnotateRWLockCreateStatic", lock, MUTEX_IS_STATIC);
}

RZ_ANNOTATION(AnnotateRWLockDestroy, uintptr_t lock) {
  destroy_lock("AnnotateRWLockDestroy", lock, 0);
}

RZ_ANNOTATION(AnnotateRWLockAcquired, uintptr_t lock, long is_writer) {
  take_lock("AnnotateRWLockAcquired", lock, is_writer ? 0 : MUTEX_FOR_READING, RZ_UNANNOUNCED, 1);
}

RZ_ANNOTATION(AnnotateRWLockReleased, uintptr_t lock, long is_writer) {
  give_lock("AnnotateRWLockReleased", lock, is_writer ? 0 : MUTEX_FOR_READING);
}

// Finds locks that are taken twice, given without being held, or destroyed in use.
//
// A thread's list may lack a lock that it took unseen. So for one of libc's locks, the lock's own
// bytes must confirm each finding.
#include "findings/finding.h"
#include "findings/locks.h"

#include <errno.h>

#ifdef __x86_64__
enum { UNLOCKED_SPIN_LOCK = 1 };
#else
enum { UNLOCKED_SPIN_LOCK = 0 };
#endif

struct holder {
  struct rz_acquisition acquisition; // its mutex is null if there is no holder
  rz_thread_id thread;
};

// Of annotated locks that are held exclusively, by number. Only the holder writes to an entry.
static struct holder *annotated_holders;

static bool is_child_of_fork;         // so a lock's owner may be a thread of the parent
static atomic_bool has_seen_handover; // some mutex is used as a semaphore

void mutexes_on_prepare(void) {
  annotated_holders = rz_private_memory(RZ_MUTEX_LIMIT * sizeof *annotated_holders);
}

void mutexes_on_fork_child(void) { is_child_of_fork = true; }

static struct holder exclusive_holder_of_annotated(const struct rz_mutex *mutex) {
  struct holder holder = annotated_holders[rz_mutex_number(mutex)];
  return holder.acquisition.mutex && holder.acquisition.tenure == mutex->tenure
             ? holder
             : (struct holder){0};
}

static struct holder search_for_holder(const struct rz_mutex *mutex) {
  RZ_FOR_EACH_THREAD (thread) {
    const struct rz_acquisition *held = rz_thread_holds(thread, mutex);
    if (held)
      return (struct holder){*held, thread->id};
  }
  return mutex->kind == RZ_ANNOTATED_LOCK ? exclusive_holder_of_annotated(mutex)
                                          : (struct holder){0};
}

static RZ_COLD void report_misused_lock(const char *problem, const char *message, const char *via,
                                        const struct rz_mutex *mutex, struct holder holder,
                                        enum rz_ending ending) {
  uintptr_t pcs[RZ_TRACE_LIMIT];
  RZ_UNDISTURBED {
    if (ending == RZ_EXIT)
      rz_finding_begin_anyway("mutex-misuse", rz_trace_unwind(pcs));
    else if (!rz_finding_begin_at("mutex-misuse", rz_trace_unwind(pcs), (uintptr_t)problem))
      continue;
    rz_record_text("problem", problem);
    rz_record_text("message", message);
    rz_record_text("via", via);
    struct rz_acquisition how = holder.acquisition;
    how.mutex = (struct rz_mutex *)mutex;
    rz_record_open("locks", '[');
    rz_record_lock(NULL, rz_acquisition_save(&how));
    rz_record_close(']');
    if (holder.acquisition.mutex && holder.thread != rz_self->id)
      rz_record_thread("other_thread", holder.thread);
    rz_finding_end_as(rz_options.halt_on_error ? RZ_EXIT : ending);
  }
}

static void report_bad_use(const char *problem, const char *message, const char *via,
                           const struct rz_mutex *mutex) {
  if (rz_options.report_mutex_bugs)
    report_misused_lock(problem, message, via, mutex, search_for_holder(mutex), RZ_GO_ON);
}

static const struct __pthread_mutex_s *bytes_of_mutex(const struct rz_mutex *mutex) {
  return &((pthread_mutex_t *)mutex->address)->__data;
}

static const struct __pthread_rwlock_arch_t *bytes_of_rwlock(const struct rz_mutex *mutex) {
  return &((pthread_rwlock_t *)mutex->address)->__data;
}

static bool is_locked_in_libc(const struct rz_mutex *mutex) {
  enum { READER_SHIFT = 3 };
  switch (mutex->kind) {
  case RZ_MUTEX:
    return bytes_of_mutex(mutex)->__lock;
  case RZ_RWLOCK:
    return bytes_of_rwlock(mutex)->__cur_writer ||
           bytes_of_rwlock(mutex)->__readers >> READER_SHIFT;
  default:
    return *(pthread_spinlock_t *)mutex->address != UNLOCKED_SPIN_LOCK;
  }
}

// In the other cases libc counts the levels, or refuses.
static bool waits_for_itself(const struct rz_acquisition *wanted,
                             const struct rz_acquisition *held) {
  switch (held->mutex->kind) {
  case RZ_MUTEX: {
    int type = bytes_of_mutex(held->mutex)->__kind & RZ_MUTEX_TYPE;
    return type == PTHREAD_MUTEX_NORMAL || type == PTHREAD_MUTEX_ADAPTIVE_NP;
  }
  case RZ_RWLOCK:
    return held->how & RZ_SHARED && !(wanted->how & RZ_SHARED);
  default:
    return held->mutex->kind == RZ_SPIN_LOCK;
  }
}

// The call would never return, unless another thread unlocks the mutex. That is a finding of its
// own.
static RZ_COLD void check_double_lock(const char *via, const struct rz_acquisition *held) {
  enum { PATIENCE_MS = 1000 };
  for (int waited = 0; rz_is_still_held(held) && is_locked_in_libc(held->mutex); waited++) {
    if (has_seen_handover)
      return;
    if (waited == PATIENCE_MS || !rz_has_other_threads()) {
      report_misused_lock("double-lock", "the thread waits for a lock that it holds itself", via,
                          held->mutex, (struct holder){*held, rz_self->id}, RZ_EXIT);
      return;
    }
    rz_sleep_ms(1);
  }
}

RZ_ALWAYS_INLINE void mutexes_on_lock_wanted(const char *via, const struct rz_acquisition *wanted,
                                             const struct rz_acquisition *held) {
  if (RZ_UNLIKELY(held) && rz_may_wait(wanted) && waits_for_itself(wanted, held) &&
      rz_options.report_mutex_bugs)
    check_double_lock(via, held);
}

static RZ_NOINLINE void take_annotated(const char *via, const struct rz_acquisition *taken,
                                       const struct rz_acquisition *held) {
  struct holder holder = exclusive_holder_of_annotated(taken->mutex);
  if (taken->how & RZ_SHARED) {
    if (holder.acquisition.mutex && !is_child_of_fork)
      report_bad_use("bad-read-lock", "a lock is taken for reading while it is held for writing",
                     via, taken->mutex);
  } else if (!holder.acquisition.mutex) {
    holder = (struct holder){*taken, rz_self->id};
    holder.acquisition.tenure = taken->mutex->tenure;
    annotated_holders[rz_mutex_number(taken->mutex)] = holder;
  } else if (!held && holder.thread != rz_self->id && !is_child_of_fork) {
    report_bad_use("double-lock", "a lock is taken while another thread holds it", via,
                   taken->mutex);
  }
}

RZ_ALWAYS_INLINE void mutexes_on_lock_taken(const char *via, const struct rz_acquisition *taken,
                                            const struct rz_acquisition *held) {
  if (RZ_UNLIKELY(taken->mutex->kind == RZ_ANNOTATED_LOCK))
    take_annotated(via, taken, held);
}

// EINVAL also answers a bad time, and a priority above the mutex's ceiling.
void mutexes_on_lock_refused(const char *via, const struct rz_acquisition *wanted, int error) {
  if (wanted->mutex->kind != RZ_MUTEX)
    return;
  int kind = bytes_of_mutex(wanted->mutex)->__kind;
  if (kind == -1 && error != EPERM)
    report_bad_use("invalid-mutex", "a mutex is used after it was destroyed", via, wanted->mutex);
  else if (error == EINVAL && rz_may_wait(wanted) && !(kind & RZ_MUTEX_HAS_CEILING))
    report_bad_use("invalid-mutex", "a mutex is used that was never initialised, or is overwritten",
                   via, wanted->mutex);
}

// Of a lock that this thread has not listed.
static bool is_held_by_another(const struct rz_mutex *mutex) {
  if (mutex->kind == RZ_SPIN_LOCK)
    return search_for_holder(mutex).acquisition.mutex;
  bool is_mutex = mutex->kind == RZ_MUTEX;
  int owner = is_mutex ? bytes_of_mutex(mutex)->__owner : bytes_of_rwlock(mutex)->__cur_writer;
  if (is_child_of_fork)
    return owner && search_for_holder(mutex).acquisition.mutex;
  return owner && owner != rz_self->tid;
}

static void report_bad_unlock(const char *via, const struct rz_mutex *mutex, bool is_anothers) {
  if (is_anothers)
    has_seen_handover = true;
  report_bad_use("bad-unlock",
                 is_anothers ? "a lock is unlocked by a thread that does not hold it"
                             : "a lock is unlocked that is not locked",
                 via, mutex);
}

// A program that chooses an error-checking or a robust mutex may count on getting EPERM.
static RZ_COLD void give_unlisted(const char *via, const struct rz_mutex *mutex) {
  int kind = mutex->kind == RZ_MUTEX ? bytes_of_mutex(mutex)->__kind : 0;
  if (kind != -1 && ((kind & RZ_MUTEX_TYPE) == PTHREAD_MUTEX_ERRORCHECK || kind & RZ_MUTEX_ROBUST))
    return;
  if (!is_locked_in_libc(mutex))
    report_bad_unlock(via, mutex, false);
  else if (is_held_by_another(mutex))
    report_bad_unlock(via, mutex, true);
}

// Some kinds of lock let one reader unlock for another.
static RZ_NOINLINE void give_annotated(const char *via, const struct rz_mutex *mutex, unsigned how,
                                       const struct rz_acquisition *held) {
  bool is_exclusive = exclusive_holder_of_annotated(mutex).acquisition.mutex;
  if (how & RZ_SHARED && is_exclusive)
    report_bad_use("bad-read-unlock", "a lock that is held for writing is unlocked for reading",
                   via, mutex);
  else if (!(how & RZ_SHARED) && held && held->how & RZ_SHARED && !is_exclusive)
    report_bad_use("bad-unlock", "a lock that is held for reading is unlocked for writing", via,
                   mutex);
  else if (!(how & (RZ_SHARED | RZ_MAY_BE_HELD)) && !held && !(is_exclusive && is_child_of_fork))
    report_bad_unlock(via, mutex, is_exclusive);
  if (is_exclusive && (!held || held->levels == 1 || how & RZ_ALL_LEVELS))
    annotated_holders[rz_mutex_number(mutex)].acquisition.mutex = NULL;
}

RZ_ALWAYS_INLINE void mutexes_on_lock_giving(const char *via, const struct rz_mutex *mutex,
                                             unsigned how, const struct rz_acquisition *held) {
  if (RZ_UNLIKELY(mutex->kind == RZ_ANNOTATED_LOCK))
    give_annotated(via, mutex, how, held);
  else if (RZ_UNLIKELY(!held))
    give_unlisted(via, mutex);
}

// libc refuses to destroy a mutex that is locked, or that a wait on a condition has given up.
static bool was_destroyed_in_use(const struct rz_mutex *mutex) {
  switch (mutex->kind) {
  case RZ_MUTEX:
    return bytes_of_mutex(mutex)->__kind != -1;
  case RZ_RWLOCK:
    return is_locked_in_libc(mutex);
  case RZ_SPIN_LOCK:
    return is_locked_in_libc(mutex) && search_for_holder(mutex).acquisition.mutex;
  default:
    return exclusive_holder_of_annotated(mutex).acquisition.mutex;
  }
}

// The child of a fork may renew the locks that it has inherited.
void mutexes_on_lock_destroyed(const char *via, const struct rz_mutex *mutex, int error) {
  if (!rz_options.report_destroy_locked || !was_destroyed_in_use(mutex))
    return;
  struct holder holder = search_for_holder(mutex);
  if (is_child_of_fork && !holder.acquisition.mutex)
    return;
  bool is_locked = mutex->kind != RZ_MUTEX || is_locked_in_libc(mutex);
  report_misused_lock("destroy-locked",
                      is_locked
                          ? "a lock is destroyed while it is held"
                          : "a mutex is destroyed while a thread waits on a condition with it",
                      via, mutex, holder, RZ_GO_ON);
}

RZ_EXPORT void __tsan_check_no_mutexes_held(void) {
  for (size_t i = rz_held_locks ? rz_held_locks->count : 0; i--;) {
    struct holder holder = {rz_held_locks->list[i], rz_self->id};
    if (rz_is_still_held(&holder.acquisition)) {
      report_misused_lock("held-in-wrong-context", "a lock is held where the program allows none",
                          __func__, holder.acquisition.mutex, holder, RZ_GO_ON);
      return;
    }
  }
}

// Locks, conditions, semaphores and the other ways in which threads wait for each other. Their
// objects are only passed on, so the rows need not name their types.
#include "core/unwind_rules.h"
#include "libc/libc.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <threads.h>

// A lock inside a freed object is a common bug that no load or store would show. Uses of one don't
// race with each other, but do with its making and its destruction.
#if RZ_MODE_FINDS_RACES
#define USES(object) rz_order_using(via, (uintptr_t)(object))
#else
#define USES(object) WRITES_RESULT(object)
#endif
#define RENEWS(object) \
  WRITES_RESULT(object); \
  RZ_ORDERING(rz_order_renewing((uintptr_t)(object)))

// A robust mutex is also held after EOWNERDEAD.
#define SUCCEEDED (result == 0 || result == EOWNERDEAD)
_Static_assert(thrd_success == 0, "C11's functions share these rows");

#if RZ_MODE_FINDS_RACES
// A waiter that is cancelled has its mutex again before its clean-up handlers run.
static void acquire_again(const rz_key *mutex) { rz_acquire(*mutex); }
#endif
#define LETS_GO_OF(mutex) \
  RELEASES(mutex); \
  RZ_ORDERING(rz_key held __attribute__((cleanup(acquire_again), unused)) = (rz_key)(mutex))

#define JOINS(thread) \
  RZ_ORDERING(struct rz_join join __attribute__((cleanup(rz_order_joined))) = \
                  rz_order_joining(thread))
#define JOINED \
  RZ_ORDERING(join.has_succeeded = result == 0); \
  if (RZ_MODE_FINDS_MEMORY_ERRORS && result == 0) \
  WRITES_RESULT(to)

// clang-format off
#define UNTIL , const struct timespec *deadline
#define BY_CLOCK , clockid_t clock, const struct timespec *deadline

// A function that waits, and its forms that don't, or do so up to a deadline.
#define WAITING(T, name, try_name, timed_name, after) \
  RZ_LIBC(int, name, (T *object), (object), BEFORE(USES(object)), AFTER(after)) \
  RZ_LIBC(int, try_name, (T *object), (object), BEFORE(USES(object)), AFTER(after)) \
  RZ_LIBC(int, timed_name, (T *object UNTIL), (object, deadline), \
          BEFORE(USES(object); SLEEPS), AFTER(after))
#define WAITING_BY_CLOCK(T, name, after) \
  RZ_LIBC(int, name, (T *object BY_CLOCK), (object, clock, deadline), \
          BEFORE(USES(object); SLEEPS), AFTER(after))
#define TOOK if (SUCCEEDED) ACQUIRES(object)
#define GIVING(T, name, before) \
  RZ_LIBC(int, name, (T *object), (object), BEFORE(USES(object); before), AFTER())
#define DESTROYING(T, name) \
  RZ_LIBC(int, name, (T *object), (object), BEFORE(), AFTER(if (result == 0) { RENEWS(object); }))

WAITING(pthread_mutex_t, pthread_mutex_lock, pthread_mutex_trylock, pthread_mutex_timedlock, TOOK)
GIVING(pthread_mutex_t, pthread_mutex_unlock, RELEASES(object))
DESTROYING(pthread_mutex_t, pthread_mutex_destroy)
RZ_LIBC(int, pthread_mutex_init, (pthread_mutex_t *mutex, const void *how), (mutex, how),
        BEFORE(RENEWS(mutex)), AFTER())
WAITING(mtx_t, mtx_lock, mtx_trylock, mtx_timedlock, TOOK)
GIVING(mtx_t, mtx_unlock, RELEASES(object))

RZ_LIBC(int, pthread_spin_lock, (int *object), (object), BEFORE(USES(object)), AFTER(TOOK))
RZ_LIBC(int, pthread_spin_trylock, (int *object), (object), BEFORE(USES(object)), AFTER(TOOK))
GIVING(int, pthread_spin_unlock, RELEASES(object))

// Readers are not ordered among themselves, so only a writer acquires what they release.
#define TOOK_ALONE if (SUCCEEDED) { ACQUIRES(object); ACQUIRES(RZ_KEY(RZ_READERS, object)); }
WAITING(pthread_rwlock_t, pthread_rwlock_rdlock, pthread_rwlock_tryrdlock,
        pthread_rwlock_timedrdlock, TOOK)
WAITING(pthread_rwlock_t, pthread_rwlock_wrlock, pthread_rwlock_trywrlock,
        pthread_rwlock_timedwrlock, TOOK_ALONE)
GIVING(pthread_rwlock_t, pthread_rwlock_unlock,
       RELEASES(RZ_KEY(object->__data.__cur_writer ? RZ_ITSELF : RZ_READERS, object)))
DESTROYING(pthread_rwlock_t, pthread_rwlock_destroy)

WAITING(sem_t, sem_wait, sem_trywait, sem_timedwait, TOOK)
GIVING(sem_t, sem_post, RELEASES(object))
DESTROYING(sem_t, sem_destroy)
RZ_LIBC(int, sem_getvalue, (sem_t *object, int *to), (object, to),
        BEFORE(USES(object)), AFTER(TOOK; WRITES_RESULT(to)))

// One call on System V's semaphores may both post and wait.
#define WAITED if (result == 0) ACQUIRES(RZ_KEY_SYSTEM_V)
RZ_LIBC(int, semop, (int set, void *steps, size_t n), (set, steps, n),
        BEFORE(SLEEPS; RELEASES(RZ_KEY_SYSTEM_V)), AFTER(WAITED))
RZ_LIBC(int, semtimedop, (int set, void *steps, size_t n UNTIL), (set, steps, n, deadline),
        BEFORE(SLEEPS; RELEASES(RZ_KEY_SYSTEM_V)), AFTER(WAITED))

// A wait may end for no reason, so only its mutex orders anything.
#define CONDITION_WAIT(C, M, name, parameters, ...) \
  RZ_LIBC(int, name, (C *condition, M *mutex parameters), \
          (condition, mutex __VA_OPT__(, __VA_ARGS__)), \
          BEFORE(USES(condition); USES(mutex); LETS_GO_OF(mutex)), AFTER())
CONDITION_WAIT(pthread_cond_t, pthread_mutex_t, pthread_cond_wait, )
CONDITION_WAIT(pthread_cond_t, pthread_mutex_t, pthread_cond_timedwait, UNTIL, deadline)
CONDITION_WAIT(cnd_t, mtx_t, cnd_wait, )
CONDITION_WAIT(cnd_t, mtx_t, cnd_timedwait, UNTIL, deadline)
GIVING(pthread_cond_t, pthread_cond_signal, )
GIVING(pthread_cond_t, pthread_cond_broadcast, )
DESTROYING(pthread_cond_t, pthread_cond_destroy)

RZ_LIBC(int, pthread_barrier_init,
        (pthread_barrier_t *barrier, const pthread_barrierattr_t *how, unsigned count),
        (barrier, how, count),
        BEFORE(RENEWS(barrier); RZ_ORDERING(rz_barrier_init(barrier, how, count))), AFTER())
RZ_LIBC(int, pthread_barrier_wait, (pthread_barrier_t *barrier), (barrier),
        BEFORE(USES(barrier); RZ_ORDERING(struct rz_visit visit = rz_barrier_arrive(barrier))),
        AFTER(RZ_ORDERING(rz_barrier_leave(visit))))

RZ_LIBC(int, pthread_join, (pthread_t thread, void **to), (thread, to),
        BEFORE(JOINS(thread)), AFTER(JOINED))
RZ_LIBC(int, pthread_tryjoin_np, (pthread_t thread, void **to), (thread, to),
        BEFORE(JOINS(thread)), AFTER(JOINED))
RZ_LIBC(int, pthread_timedjoin_np, (pthread_t thread, void **to UNTIL), (thread, to, deadline),
        BEFORE(JOINS(thread)), AFTER(JOINED))
RZ_LIBC(int, thrd_join, (thrd_t thread, int *to), (thread, to),
        BEFORE(JOINS(thread)), AFTER(JOINED))

#if __GLIBC_PREREQ(2, 30)
WAITING_BY_CLOCK(pthread_mutex_t, pthread_mutex_clocklock, TOOK)
WAITING_BY_CLOCK(pthread_rwlock_t, pthread_rwlock_clockrdlock, TOOK)
WAITING_BY_CLOCK(pthread_rwlock_t, pthread_rwlock_clockwrlock, TOOK_ALONE)
WAITING_BY_CLOCK(sem_t, sem_clockwait, TOOK)
CONDITION_WAIT(pthread_cond_t, pthread_mutex_t, pthread_cond_clockwait, BY_CLOCK, clock, deadline)
#endif
#if __GLIBC_PREREQ(2, 31)
RZ_LIBC(int, pthread_clockjoin_np, (pthread_t thread, void **to BY_CLOCK),
        (thread, to, clock, deadline), BEFORE(JOINS(thread)), AFTER(JOINED))
#endif

RZ_LIBC_VOID(funlockfile, (void *object), (object), RELEASES(object))
RZ_LIBC(int, ftrylockfile, (void *object), (object), BEFORE(), AFTER(TOOK))
RZ_INTERCEPT(void, flockfile, void *object) {
  RZ_LIBC_ENTER(flockfile);
  RZ_REAL(flockfile)(object);
  ACQUIRES(object);
}

#define RAISES(number) RELEASES(RZ_KEY_SIGNAL(number))
#define CAUGHT(number) if ((number) > 0) ACQUIRES(RZ_KEY_SIGNAL(number))
RZ_LIBC(int, kill, (pid_t pid, int number), (pid, number), BEFORE(RAISES(number)), AFTER())
RZ_LIBC(int, sigqueue, (pid_t pid, int number, union sigval value), (pid, number, value),
        BEFORE(RAISES(number)), AFTER())
RZ_LIBC(int, pthread_kill, (pthread_t thread, int number), (thread, number),
        BEFORE(RAISES(number)), AFTER())
RZ_LIBC(int, pthread_sigqueue, (pthread_t thread, int number, union sigval value),
        (thread, number, value), BEFORE(RAISES(number)), AFTER())
RZ_LIBC(int, sigwait, (const void *set, int *number), (set, number),
        BEFORE(WRITES_RESULT(number)), AFTER(if (result == 0) { CAUGHT(*number); }))
RZ_LIBC(int, sigwaitinfo, (const void *set, siginfo_t *to), (set, to),
        BEFORE(SLEEPS; WRITES_RESULT(to)), AFTER(CAUGHT(result)))
RZ_LIBC(int, sigtimedwait, (const void *set, siginfo_t *to UNTIL), (set, to, deadline),
        BEFORE(SLEEPS; WRITES_RESULT(to)), AFTER(CAUGHT(result)))

// A destructor runs after whichever thread has registered it, or has used its library.
RZ_LIBC(int, __cxa_atexit, (void *function, void *argument, void *module),
        (function, argument, module), BEFORE(RELEASES(RZ_KEY_EXIT)), AFTER())
RZ_LIBC_VOID(__cxa_finalize, (void *module), (module), ACQUIRES(RZ_KEY_EXIT))
RZ_LIBC(int, dlclose, (void *library), (library),
        BEFORE(RELEASES(RZ_KEY_EXIT); ACQUIRES(RZ_KEY_EXIT)), AFTER(rz_unwind_rules_forget()))
// clang-format on

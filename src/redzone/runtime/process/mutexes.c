#include "process/mutexes.h"

#include "base/system.h"

// Records are listed by line of memory, and each stretch of addresses has a table of its lines.
#define MUTEX_STRETCH (4 * RZ_MIB)
enum { MUTEX_LINE = 64 };

struct stretch {
  atomic_bool page_has_any[MUTEX_STRETCH / RZ_PAGE];
  _Atomic uint32_t lists[MUTEX_STRETCH / MUTEX_LINE];
};

struct rz_mutex *rz_mutexes;
static atomic_size_t mutexes_used = 1;
static _Atomic(struct stretch *) *mutex_stretches;

void rz_mutexes_init(void) {
  rz_mutexes = rz_private_memory(RZ_MUTEX_LIMIT * sizeof *rz_mutexes);
  mutex_stretches = rz_private_memory(RZ_ADDRESS_LIMIT / MUTEX_STRETCH * sizeof *mutex_stretches);
}

RZ_INLINE _Atomic(struct stretch *) *stretch_of(uintptr_t address) {
  return &mutex_stretches[address % RZ_ADDRESS_LIMIT / MUTEX_STRETCH];
}

RZ_INLINE _Atomic uint32_t *list_of_line(struct stretch *stretch, uintptr_t address) {
  return &stretch->lists[address % MUTEX_STRETCH / MUTEX_LINE];
}

static struct rz_mutex *search_line(uint32_t first, uintptr_t address) {
  for (uint32_t number = first; number; number = rz_mutexes[number].next)
    if (rz_mutexes[number].address == address)
      return &rz_mutexes[number];
  return NULL;
}

static struct rz_mutex *record_for_mutex(uintptr_t address) {
  struct stretch *stretch = RZ_LOAD(*stretch_of(address));
  if (!stretch) {
    struct stretch *fresh = rz_private_memory(sizeof *fresh);
    if (atomic_compare_exchange_strong(stretch_of(address), &stretch, fresh))
      stretch = fresh;
  }
  _Atomic uint32_t *list = list_of_line(stretch, address);
  for (uint32_t first = RZ_LOAD(*list);;) {
    struct rz_mutex *mutex = search_line(first, address);
    if (mutex)
      return mutex;
    size_t number = atomic_fetch_add(&mutexes_used, 1);
    if (number >= RZ_MUTEX_LIMIT)
      return NULL;
    rz_mutexes[number].address = address;
    rz_mutexes[number].next = first;
    stretch->page_has_any[address % MUTEX_STRETCH / RZ_PAGE] = true;
    if (atomic_compare_exchange_strong(list, &first, number))
      return &rz_mutexes[number];
  }
}

// Null if the lock has no bytes to spare, or other processes would use them too.
RZ_INLINE _Atomic uint32_t *mark_in(void *lock, enum rz_mutex_kind kind) {
  pthread_mutex_t *mutex = lock;
  pthread_rwlock_t *rwlock = lock;
  if (kind == RZ_MUTEX && !(mutex->__data.__kind & (RZ_MUTEX_ROBUST | RZ_MUTEX_PROCESS_SHARED)))
    return (_Atomic uint32_t *)&mutex->__data.__list.__next;
  if (kind == RZ_RWLOCK && !rwlock->__data.__shared)
    return (_Atomic uint32_t *)&rwlock->__data.__pad2;
  return NULL;
}

static void end_generation(struct rz_mutex *mutex, uint32_t generation) {
  if (generation % 2 == 0)
    return;
  mutex->made = 0;
  mutex->naming = RZ_NEVER_TAKEN;
  mutex->is_static = mutex->is_declared_not_static = false;
  if (atomic_compare_exchange_strong(&mutex->generation, &generation, generation + 1))
    mutex->tenure++;
}

// Several threads may come to a new mutex at once. Only the one that marks it ends the old one.
static RZ_NOINLINE struct rz_mutex *look_up_mutex(uintptr_t address, enum rz_mutex_kind kind,
                                                  _Atomic uint32_t *mark) {
  struct rz_mutex *mutex = record_for_mutex(address);
  if (!mutex)
    return NULL;
  uint32_t generation = mutex->generation;
  uint32_t number = rz_mutex_number(mutex);
  if (mark && atomic_exchange(mark, number) != number)
    end_generation(mutex, generation);
  if (!rz_mutex_is_live(mutex)) {
    mutex->kind = kind;
    mutex->generation |= 1;
  }
  return mutex;
}

RZ_ALWAYS_INLINE struct rz_mutex *rz_mutex_at(uintptr_t address, enum rz_mutex_kind kind) {
  _Atomic uint32_t *mark = mark_in((void *)address, kind);
  if (RZ_LIKELY(mark)) {
    struct rz_mutex *mutex = &rz_mutexes[RZ_LOAD(*mark) % RZ_MUTEX_LIMIT];
    if (RZ_LIKELY(mutex->address == address && rz_mutex_is_live(mutex)))
      return mutex;
  }
  return look_up_mutex(address, kind, mark);
}

struct rz_mutex *rz_mutex_find(uintptr_t address) {
  struct stretch *stretch = RZ_LOAD(*stretch_of(address));
  struct rz_mutex *mutex =
      stretch ? search_line(RZ_LOAD(*list_of_line(stretch, address)), address) : NULL;
  return mutex && rz_mutex_is_live(mutex) ? mutex : NULL;
}

bool rz_mutex_is_overwritten(const struct rz_mutex *mutex) {
  union {
    pthread_mutex_t mutex;
    pthread_rwlock_t rwlock;
  } copy;
  size_t size = mutex->kind == RZ_MUTEX    ? sizeof copy.mutex
                : mutex->kind == RZ_RWLOCK ? sizeof copy.rwlock
                                           : 0;
  if (size && rz_read_memory(&copy, mutex->address, size) < size)
    return true;
  _Atomic uint32_t *mark = mark_in(&copy, mutex->kind);
  return mark && *mark != rz_mutex_number(mutex);
}

void rz_mutex_forget(struct rz_mutex *mutex) { end_generation(mutex, mutex->generation); }

static RZ_NOINLINE void forget_in_page(struct stretch *stretch, struct rz_range part) {
  for (uintptr_t line = rz_align_down(part.begin, MUTEX_LINE); line < part.end; line += MUTEX_LINE)
    for (uint32_t number = *list_of_line(stretch, line); number; number = rz_mutexes[number].next)
      if (rz_range_has(part, rz_mutexes[number].address))
        rz_mutex_forget(&rz_mutexes[number]);
}

RZ_ALWAYS_INLINE void rz_mutexes_forget(struct rz_range range) {
  for (uintptr_t at = range.begin, next; at < range.end; at = next) {
    struct stretch *stretch = RZ_LOAD(*stretch_of(at));
    next = rz_align_up(at + 1, stretch ? RZ_PAGE : MUTEX_STRETCH);
    if (RZ_UNLIKELY(stretch && stretch->page_has_any[at % MUTEX_STRETCH / RZ_PAGE]))
      forget_in_page(stretch, (struct rz_range){at, rz_min(next, range.end)});
  }
}

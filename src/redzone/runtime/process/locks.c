#include "process/locks.h"

#include "base/index.h"

RZ_THREAD_LOCAL struct rz_held_locks *rz_held_locks;
RZ_THREAD_LOCAL uint64_t rz_held_locks_hash;

// While this is set, the locks that a signal handler or a listener uses are not followed.
static RZ_THREAD_LOCAL bool is_in_locks;

enum { SAVED_WORDS = 1 << 28, NAMED_FOR_A_STACK = 8, STACK_TALLIES = 1 << 16 };
static uint32_t *saved_words; // a saved set's number is an index
static atomic_size_t saved_words_used = 1;
static rz_index saved_by_hash;
static _Atomic uint8_t *named_by_stack;

void process_on_prepare(void) {
  if (!RZ_TRACKS_LOCKS)
    return;
  rz_mutexes_init();
  saved_words = rz_private_memory(SAVED_WORDS * sizeof *saved_words);
  named_by_stack = rz_private_memory(STACK_TALLIES * sizeof *named_by_stack);
  rz_index_init(&saved_by_hash);
}

RZ_ALWAYS_INLINE void process_on_block_freed(const struct rz_header *header, struct rz_range slot,
                                             struct rz_range block) {
  if (RZ_TRACKS_LOCKS)
    rz_mutexes_forget(block);
}

RZ_ALWAYS_INLINE void process_on_memory_reset(struct rz_range range) {
  if (RZ_TRACKS_LOCKS)
    rz_mutexes_forget(range);
}

void process_on_thread_begin(struct rz_thread *thread) { process_on_memory_reset(thread->stack); }

void process_on_thread_end(struct rz_thread *thread) {
  if (!RZ_TRACKS_LOCKS)
    return;
  struct rz_locks_thread *state = rz_locks_thread(thread);
  if (rz_held_locks == state->current) {
    rz_held_locks = NULL;
    rz_held_locks_hash = 0;
  }
  state->current = NULL;
  state->own.count = state->own.unlisted = state->own.hash = 0;
}

void rz_held_locks_switch(struct rz_held_locks *set) {
  if (!rz_thread_current())
    return;
  if (rz_held_locks)
    rz_held_locks->hash = rz_held_locks_hash;
  struct rz_locks_thread *state = rz_locks_thread(rz_self);
  state->current = rz_held_locks = set ?: &state->own;
  rz_held_locks_hash = rz_held_locks->hash;
}

// Unless this gives null, leave_locks must follow.
RZ_INLINE struct rz_held_locks *enter_locks(void) {
  if (RZ_UNLIKELY(!rz_held_locks))
    rz_held_locks_switch(NULL);
  if (RZ_UNLIKELY(is_in_locks || !rz_self))
    return NULL;
  is_in_locks = true;
  atomic_signal_fence(memory_order_seq_cst);
  return rz_held_locks;
}

RZ_INLINE void leave_locks(void) {
  atomic_signal_fence(memory_order_seq_cst);
  is_in_locks = false;
}

#define WITH_HELD_LOCKS(set) \
  for (struct rz_held_locks *set = enter_locks(); set; leave_locks(), set = NULL)

RZ_ALWAYS_INLINE struct rz_acquisition *rz_held_locks_find(struct rz_held_locks *set,
                                                           const struct rz_mutex *mutex) {
  for (size_t i = set ? set->count : 0; i--;)
    if (set->list[i].mutex == mutex && set->list[i].tenure == mutex->tenure)
      return &set->list[i];
  return NULL;
}

RZ_INLINE void unlist(struct rz_held_locks *set, struct rz_acquisition *held) {
  rz_held_locks_hash -= held->hash;
  for (set->count--; RZ_UNLIKELY(held < &set->list[set->count]); held++) {
    held[0] = held[1];
    atomic_signal_fence(memory_order_seq_cst); // or this would be a call of memmove
  }
}

// Every lock in the list is looked at, so the stale ones go here.
RZ_INLINE struct rz_acquisition *find_and_tidy(struct rz_held_locks *set,
                                               const struct rz_mutex *mutex) {
  struct rz_acquisition *found = NULL;
  for (struct rz_acquisition *held = set->list; held < &set->list[set->count];) {
    if (RZ_UNLIKELY(!rz_is_still_held(held))) {
      unlist(set, held);
      continue;
    }
    found = held->mutex == mutex ? held : found;
    held++;
  }
  return found;
}

static RZ_COLD void decide_naming(struct rz_mutex *mutex, rz_trace_id trace) {
  _Atomic uint8_t *tally = &named_by_stack[(rz_hash(0, trace) >> 32) % STACK_TALLIES];
  bool is_named = *tally < NAMED_FOR_A_STACK;
  if (is_named)
    ++*tally;
  mutex->naming = is_named ? RZ_NAMED : RZ_ONE_OF_MANY;
}

RZ_INLINE uint64_t hash_of_acquisition(const struct rz_acquisition *acquisition) {
  const struct rz_mutex *mutex = acquisition->mutex;
  uint64_t name =
      mutex->naming == RZ_NAMED ? (uint64_t)mutex->generation << 32 | rz_mutex_number(mutex) : 0;
  uint64_t place = 2 * (uint64_t)acquisition->trace + (acquisition->how & RZ_SHARED) + 1;
  return rz_hash_finish(rz_hash(rz_hash(0, place), name));
}

void rz_lock_wanted(struct rz_acquisition *acquisition, const char *via, const void *frame,
                    uintptr_t address, enum rz_mutex_kind kind, unsigned how) {
  acquisition->mutex = NULL;
  WITH_HELD_LOCKS (set) {
    struct rz_mutex *mutex = rz_mutex_at(address, kind);
    if (RZ_UNLIKELY(!mutex))
      continue;
    *acquisition = (struct rz_acquisition){
        .mutex = mutex, .trace = rz_thread_trace(rz_self, frame), .levels = 1, .how = how};
    if (RZ_UNLIKELY(mutex->naming == RZ_NEVER_TAKEN))
      decide_naming(mutex, acquisition->trace);
    rz_on_lock_wanted(via, acquisition, find_and_tidy(set, mutex));
  }
}

void rz_lock_answered(struct rz_acquisition *acquisition, const char *via, int error) {
  if (RZ_UNLIKELY(!acquisition->mutex))
    return;
  WITH_HELD_LOCKS (set) {
    if (RZ_UNLIKELY(error)) {
      rz_on_lock_refused(via, acquisition, error);
      continue;
    }
    struct rz_acquisition *earlier = rz_held_locks_find(set, acquisition->mutex);
    rz_on_lock_taken(via, acquisition, earlier);
    if (RZ_UNLIKELY(earlier)) {
      earlier->levels += acquisition->levels;
    } else if (RZ_UNLIKELY(set->count == RZ_COUNT(set->list))) {
      set->unlisted += acquisition->levels;
    } else {
      uint64_t hash = hash_of_acquisition(acquisition);
      set->list[set->count] = (struct rz_acquisition){
          acquisition->mutex,  acquisition->mutex->tenure, acquisition->trace,
          acquisition->levels, acquisition->how,           hash};
      atomic_thread_fence(memory_order_release);
      set->count++;
      rz_held_locks_hash += hash;
    }
  }
}

static RZ_COLD void give_unheld(struct rz_held_locks *set, const char *via, struct rz_mutex *mutex,
                                unsigned how) {
  if (set->unlisted) {
    set->unlisted--;
    how |= RZ_MAY_BE_HELD;
  }
  rz_on_lock_giving(via, mutex, how, NULL);
  if (!(how & RZ_MAY_BE_HELD) && !rz_mutex_checks_owner(mutex))
    mutex->tenure++;
}

unsigned rz_lock_giving(const char *via, uintptr_t address, enum rz_mutex_kind kind, unsigned how) {
  unsigned levels = 0;
  WITH_HELD_LOCKS (set) {
    struct rz_mutex *mutex = rz_mutex_at(address, kind);
    if (RZ_UNLIKELY(!mutex))
      continue;
    struct rz_acquisition *held = rz_held_locks_find(set, mutex);
    if (RZ_UNLIKELY(!held)) {
      give_unheld(set, via, mutex, how);
      continue;
    }
    levels = how & RZ_ALL_LEVELS ? held->levels : 1;
    rz_on_lock_giving(via, mutex, how, held);
    held->levels -= levels;
    if (RZ_LIKELY(!held->levels))
      unlist(set, held);
  }
  return levels;
}

void rz_lock_made(const void *frame, uintptr_t address, enum rz_mutex_kind kind) {
  WITH_HELD_LOCKS (set) {
    struct rz_mutex *mutex = rz_mutex_find(address);
    if (mutex)
      rz_mutex_forget(mutex);
    mutex = rz_mutex_at(address, kind);
    if (mutex)
      mutex->made = rz_thread_trace(rz_self, frame);
  }
}

void rz_lock_destroyed(const char *via, uintptr_t address, enum rz_mutex_kind kind, int error) {
  WITH_HELD_LOCKS (set) {
    struct rz_mutex *mutex = rz_mutex_find(address);
    if (!mutex || (kind == RZ_ANNOTATED_LOCK) != (mutex->kind == RZ_ANNOTATED_LOCK))
      continue;
    rz_on_lock_destroyed(via, mutex, error);
    if (!error)
      rz_mutex_forget(mutex);
    find_and_tidy(set, mutex);
  }
}

struct rz_saved_lock rz_acquisition_save(const struct rz_acquisition *acquisition) {
  const struct rz_mutex *mutex = acquisition->mutex;
  return (struct rz_saved_lock){rz_mutex_number(mutex), mutex->generation, mutex->made,
                                acquisition->trace, acquisition->how & RZ_SHARED};
}

uint32_t rz_held_locks_save(void) {
  uint64_t hash = rz_held_locks_hash;
  uint32_t saved = hash ? rz_index_find(&saved_by_hash, hash) : 0;
  if (!hash || saved)
    return saved;
  const struct rz_held_locks *set = rz_held_locks;
  size_t count = set->count;
  size_t words = (sizeof(struct rz_saved_locks) + count * sizeof(struct rz_saved_lock)) / 4;
  size_t first = atomic_fetch_add(&saved_words_used, words);
  if (first + words > SAVED_WORDS)
    return 0;
  struct rz_saved_locks *locks = (struct rz_saved_locks *)&saved_words[first];
  for (const struct rz_acquisition *held = set->list; held < &set->list[count]; held++) {
    if (!rz_is_still_held(held))
      continue;
    struct rz_saved_lock lock = rz_acquisition_save(held);
    if (held->mutex->naming != RZ_NAMED)
      lock.mutex = lock.made = 0;
    locks->list[locks->count++] = lock;
  }
  rz_index_add(&saved_by_hash, hash, first);
  return first;
}

const struct rz_saved_locks *rz_saved_locks(uint32_t saved) {
  return (const struct rz_saved_locks *)&saved_words[saved];
}

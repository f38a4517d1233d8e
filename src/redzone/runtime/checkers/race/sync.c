#include "checkers/race/sync.h"

#include "base/index.h"
#include "checkers/race/history.h"

enum { STRIPE_BITS = 9 };

static struct rz_stripe *stripes;

void rz_syncs_init(void) { stripes = rz_private_memory(sizeof *stripes << STRIPE_BITS); }

RZ_INLINE uintptr_t address_of(rz_key key) { return key % RZ_ADDRESS_LIMIT; }

struct rz_stripe *rz_stripe_of(rz_key key) {
  return &stripes[rz_hash(0, address_of(key) / RZ_LINE) >> (64 - STRIPE_BITS)];
}

RZ_INLINE bool try_to_lock(struct rz_stripe *stripe) {
  uint64_t version = atomic_load_explicit(&stripe->version, memory_order_relaxed);
  return version % 2 == 0 && atomic_compare_exchange_weak(&stripe->version, &version, version + 1);
}

static RZ_NOINLINE void wait_to_lock(struct rz_stripe *stripe) {
  for (unsigned tries = 0; !try_to_lock(stripe); tries++)
    rz_back_off(tries);
}

struct rz_stripe *rz_stripe_lock(rz_key key) {
  struct rz_stripe *stripe = rz_stripe_of(key);
  if (RZ_UNLIKELY(!try_to_lock(stripe)))
    wait_to_lock(stripe);
  return stripe;
}

RZ_INLINE uint64_t version_once_unlocked(const struct rz_stripe *stripe) {
  uint64_t version = atomic_load_explicit(&stripe->version, memory_order_relaxed);
  return stripe->has_changed ? version + 1 : version - 1;
}

void rz_stripe_unlock(struct rz_stripe *stripe) {
  uint64_t version = version_once_unlocked(stripe);
  stripe->has_changed = false;
  RZ_STORE(stripe->version, version);
}

void rz_stripes_lock_all(void) {
  for (size_t i = 0; i < 1 << STRIPE_BITS; i++)
    wait_to_lock(&stripes[i]);
}

void rz_stripes_unlock_all(void) {
  for (size_t i = 0; i < 1 << STRIPE_BITS; i++)
    rz_stripe_unlock(&stripes[i]);
}

_Static_assert(sizeof(struct rz_sync) == RZ_LINE, "it must fill a cache line");

static size_t merged_size(size_t width) {
  return sizeof(struct rz_merged) + width * sizeof(uint64_t);
}

static RZ_NOINLINE void drop_merged(struct rz_sync *sync) {
  rz_pool_put(sync->merged, merged_size(sync->merged->clock.room));
  sync->merged = NULL;
}

void rz_sync_clear(struct rz_sync *sync) {
  rz_snapshot_drop(&sync->last);
  if (sync->merged)
    drop_merged(sync);
  sync->releasers = 0;
}

static void delete_if_unused(struct rz_sync *sync) {
  if (sync->pins || sync->is_listed)
    return;
  struct rz_stripe *stripe = rz_stripe_of(sync->key);
  rz_sync_clear(sync);
  sync->next = stripe->unused;
  stripe->unused = sync;
}

RZ_INLINE _Atomic(struct rz_sync *) *list_in(struct rz_chunk *chunk, rz_key key) {
  return &chunk->keys[key % RZ_CHUNK / RZ_LINE];
}

// This needs no lock, for a caller that only asks whether there is one.
RZ_INLINE struct rz_sync *first_in_line(rz_key key) {
  struct rz_chunk *chunk = rz_chunk_at(key);
  return chunk ? RZ_LOAD(*list_in(chunk, key)) : NULL;
}

RZ_ALWAYS_INLINE struct rz_sync *rz_sync_find(rz_key key) {
  struct rz_sync *sync = first_in_line(key);
  while (sync && sync->key != key)
    sync = sync->next;
  return sync;
}

static RZ_NOINLINE struct rz_sync *add_sync(rz_key key) {
  struct rz_chunk *chunk = rz_chunk_for(address_of(key));
  struct rz_stripe *stripe = rz_stripe_of(key);
  struct rz_sync *sync = stripe->unused ?: rz_pool_extend(sizeof *sync);
  stripe->unused = sync->next;
  *sync = (struct rz_sync){.next = first_in_line(key), .key = key, .is_listed = true};
  rz_page_add(rz_page_in(chunk, key), RZ_HAS_KEYS);
  RZ_STORE(*list_in(chunk, key), sync);
  return sync;
}

RZ_ALWAYS_INLINE struct rz_sync *rz_sync_get(rz_key key) {
  return rz_sync_find(key) ?: add_sync(key);
}

struct rz_sync *rz_sync_pin(rz_key key) {
  struct rz_sync *sync = rz_sync_get(key);
  sync->pins++;
  return sync;
}

void rz_sync_unpin(struct rz_sync *sync) {
  sync->pins--;
  delete_if_unused(sync);
}

static RZ_NOINLINE void forget_in_line(uintptr_t line, struct rz_range range) {
  struct rz_stripe *stripe = rz_stripe_lock(line);
  struct rz_sync *first = first_in_line(line);
  for (struct rz_sync **link = &first, *sync; (sync = *link);) {
    if (!rz_range_has(range, address_of(sync->key))) {
      link = &sync->next;
      continue;
    }
    *link = sync->next;
    sync->is_listed = false;
    delete_if_unused(sync);
  }
  RZ_STORE(*list_in(rz_chunk_at(line), line), first);
  rz_stripe_unlock(stripe);
}

void rz_syncs_forget(struct rz_range range) {
  for (uintptr_t line = rz_align_down(range.begin, RZ_LINE); line < range.end; line += RZ_LINE)
    if (first_in_line(line))
      forget_in_line(line, range);
}

RZ_INLINE struct rz_memory_of_key *memory_of(rz_thread_state *self, rz_key key) {
  return &self->keys[rz_hash(0, key) >> (64 - rz_log2(RZ_REMEMBERED_KEYS))];
}

bool rz_sync_is_known(rz_thread_state *self, rz_key key, bool acquires) {
  uint64_t version = RZ_LOAD(rz_stripe_of(key)->version);
  const struct rz_memory_of_key *memory = memory_of(self, key);
  if (memory->key == key && memory->version == version && memory->was_acquired >= acquires)
    return true;
  return version % 2 == 0 && !first_in_line(key);
}

RZ_INLINE uint64_t name_of(const struct rz_timeline *timeline) { return timeline->id + 1; }

RZ_ALWAYS_INLINE void rz_sync_acquire(rz_thread_state *self, struct rz_sync *sync) {
  struct rz_merged *merged = sync->merged;
  if (RZ_UNLIKELY(merged) && merged->known_by != name_of(&self->timeline)) {
    rz_learn_clock(rz_open_timeline(self), &merged->clock);
    merged->known_by = name_of(&self->timeline);
  } else if (!rz_clock_knows(&self->timeline.clock, sync->last)) {
    rz_learn_snapshot(rz_open_timeline(self), sync->last);
  }
}

RZ_ALWAYS_INLINE void rz_sync_take(rz_thread_state *self, rz_key key, bool acquires) {
  struct rz_sync *sync = rz_sync_find(key);
  struct rz_timeline *timeline = &self->timeline;
  if (sync && acquires)
    rz_sync_acquire(self, sync);
  else if (sync && sync->merged)
    rz_clock_join(&timeline->unfenced, &sync->merged->clock);
  else if (sync)
    rz_clock_add(&timeline->unfenced, sync->last, &timeline->clock);
  *memory_of(self, key) =
      (struct rz_memory_of_key){key, version_once_unlocked(rz_stripe_of(key)), acquires};
}

static void widen(struct rz_sync *sync, size_t width) {
  size_t room = (rz_pool_size(merged_size(width)) - merged_size(0)) / sizeof(uint64_t);
  struct rz_merged *wider = rz_pool_take(merged_size(room));
  *wider = (struct rz_merged){{wider->times, room, room}, 0};
  rz_clock_clear(&wider->clock);
  if (sync->merged) {
    rz_clock_join(&wider->clock, &sync->merged->clock);
    drop_merged(sync);
  }
  sync->merged = wider;
}

// Moves `last` into the merged clock.
static RZ_NOINLINE void merge_last(struct rz_sync *sync) {
  if (!sync->last.journal)
    return;
  if (!sync->merged || sync->merged->clock.room < sync->last.width)
    widen(sync, sync->last.width);
  rz_clock_add(&sync->merged->clock, sync->last, &sync->merged->clock);
  sync->merged->known_by = 0;
  rz_snapshot_drop(&sync->last);
}

RZ_ALWAYS_INLINE struct rz_sync *rz_sync_release(rz_thread_state *self, rz_key key) {
  struct rz_stripe *stripe = rz_stripe_of(key);
  struct rz_memory_of_key *memory = memory_of(self, key);
  bool was_known = memory->key == key && memory->version == version_once_unlocked(stripe);
  struct rz_sync *sync = rz_sync_get(key);
  struct rz_timeline *timeline = rz_releasing_timeline(self);
  if (RZ_UNLIKELY(sync->merged) && sync->merged->known_by == name_of(timeline))
    drop_merged(sync);
  if (RZ_UNLIKELY(!rz_clock_knows(&timeline->clock, sync->last)))
    merge_last(sync);
  rz_snapshot_take(&sync->last, timeline);
  if (RZ_UNLIKELY(sync->merged))
    merge_last(sync);
  stripe->has_changed = true;
  if (was_known) // its own clock is no news to it
    memory->version = version_once_unlocked(stripe);
  rz_end_epoch(self);
  return sync;
}

void rz_sync_release_fenced(rz_thread_state *self, struct rz_sync *sync) {
  struct rz_snapshot fenced = self->timeline.fenced;
  bool is_own = sync->last.journal && sync->last.component == fenced.component;
  if (is_own && sync->last.epoch >= fenced.epoch)
    return;
  if (!is_own)
    merge_last(sync);
  rz_snapshot_copy(&sync->last, fenced);
  if (sync->merged)
    merge_last(sync);
  rz_stripe_of(sync->key)->has_changed = true;
}

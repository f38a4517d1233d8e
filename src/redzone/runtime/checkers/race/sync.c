#include "checkers/race/sync.h"

#include "base/index.h"
#include "checkers/race/history.h"

enum { STRIPE_BITS = 9 };
#define SYNC_MEMORY (256 * RZ_GIB)

static struct rz_stripe *stripes;
static char *sync_memory;
static atomic_size_t sync_memory_used;

void rz_syncs_init(void) {
  stripes = rz_private_memory(sizeof *stripes << STRIPE_BITS);
  sync_memory = rz_private_memory(SYNC_MEMORY);
}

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

// `size` is a power of two. The block is zeroed.
static void *take_block(struct rz_stripe *stripe, size_t size) {
  void **list = &stripe->free_lists[rz_log2(size)];
  uint64_t *block = *list;
  if (block) {
    *list = *(void **)block;
    for (size_t i = 0; i < size / sizeof *block; i++)
      block[i] = 0;
    return block;
  }
  size_t offset = atomic_fetch_add(&sync_memory_used, size);
  if (offset + size > SYNC_MEMORY)
    RZ_FAIL("the clocks of the program's locks and atomics need more than 256 GiB.");
  return sync_memory + offset;
}

static void put_block(struct rz_stripe *stripe, void *block, size_t size) {
  if (!size)
    return;
  *(void **)block = stripe->free_lists[rz_log2(size)];
  stripe->free_lists[rz_log2(size)] = block;
}

_Static_assert(sizeof(struct rz_sync) == 64, "it must be a power of two");

static void delete_if_unused(struct rz_sync *sync) {
  if (sync->pins || sync->is_listed)
    return;
  struct rz_stripe *stripe = rz_stripe_of(sync->key);
  put_block(stripe, sync->clock.times, sync->clock.room * sizeof *sync->clock.times);
  put_block(stripe, sync, sizeof *sync);
}

RZ_INLINE struct rz_sync **list_in(struct rz_chunk *chunk, rz_key key) {
  return &chunk->keys[key % RZ_CHUNK / RZ_LINE];
}

// Null unless the key's line has any.
RZ_INLINE struct rz_sync **list_for(rz_key key) {
  struct rz_chunk *chunk = rz_chunk_at(key);
  return chunk && RZ_LOAD(*rz_line_in(chunk, key)) & RZ_LINE_HAS_KEYS ? list_in(chunk, key) : NULL;
}

struct rz_sync *rz_sync_find(rz_key key) {
  struct rz_sync **list = list_for(key);
  struct rz_sync *sync = list ? *list : NULL;
  while (sync && sync->key != key)
    sync = sync->next;
  return sync;
}

struct rz_sync *rz_sync_get(rz_key key) {
  struct rz_sync *sync = rz_sync_find(key);
  if (RZ_LIKELY(sync))
    return sync;
  struct rz_chunk *chunk = rz_chunk_for(key);
  struct rz_sync **list = list_in(chunk, key);
  if (!list_for(key))
    atomic_fetch_or(rz_line_in(chunk, key), RZ_LINE_HAS_KEYS);
  sync = take_block(rz_stripe_of(key), sizeof *sync);
  *sync = (struct rz_sync){.next = *list, .key = key, .is_listed = true};
  return *list = sync;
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

void rz_syncs_forget(struct rz_range range) {
  if (!list_for(range.begin))
    return;
  struct rz_stripe *stripe = rz_stripe_lock(range.begin);
  struct rz_chunk *chunk = rz_chunk_at(range.begin);
  struct rz_sync **list = list_in(chunk, range.begin);
  for (struct rz_sync **link = list, *sync; (sync = *link);) {
    if (!rz_range_has(range, address_of(sync->key))) {
      link = &sync->next;
      continue;
    }
    *link = sync->next;
    sync->is_listed = false;
    delete_if_unused(sync);
  }
  if (!*list)
    atomic_fetch_and(rz_line_in(chunk, range.begin), ~RZ_LINE_HAS_KEYS);
  rz_stripe_unlock(stripe);
}

RZ_INLINE struct rz_memory_of_key *memory_of(rz_thread_state *self, rz_key key) {
  return &self->keys[rz_hash(0, key) >> (64 - rz_log2(RZ_REMEMBERED_KEYS))];
}

bool rz_sync_is_known(rz_thread_state *self, rz_key key, bool acquires) {
  uint64_t version = RZ_LOAD(rz_stripe_of(key)->version);
  const struct rz_memory_of_key *memory = memory_of(self, key);
  if (memory->key == key && memory->version == version && memory->was_acquired >= acquires)
    return true;
  return version % 2 == 0 && !list_for(key);
}

void rz_sync_take(rz_thread_state *self, rz_key key, bool acquires) {
  const struct rz_sync *sync = rz_sync_find(key);
  if (sync)
    rz_clock_join(acquires ? &self->clock : &self->unfenced, &sync->clock);
  *memory_of(self, key) =
      (struct rz_memory_of_key){key, version_once_unlocked(rz_stripe_of(key)), acquires};
}

static RZ_NOINLINE void widen(struct rz_sync *sync, size_t width) {
  struct rz_stripe *stripe = rz_stripe_of(sync->key);
  size_t room = (size_t)2 << rz_log2(rz_max(width, 4) - 1);
  struct rz_clock wider = {take_block(stripe, room * sizeof *wider.times), .room = room};
  rz_clock_join(&wider, &sync->clock);
  put_block(stripe, sync->clock.times, sync->clock.room * sizeof *wider.times);
  sync->clock = wider;
}

void rz_sync_give(struct rz_sync *sync, const struct rz_clock *clock) {
  if (RZ_UNLIKELY(sync->clock.room < clock->width))
    widen(sync, clock->width);
  rz_clock_join(&sync->clock, clock);
  rz_stripe_of(sync->key)->has_changed = true;
}

void rz_sync_clear(struct rz_sync *sync) {
  rz_clock_clear(&sync->clock);
  sync->releasers = 0;
}

struct rz_sync *rz_sync_release(rz_thread_state *self, rz_key key) {
  struct rz_stripe *stripe = rz_stripe_of(key);
  struct rz_memory_of_key *memory = memory_of(self, key);
  bool was_known = memory->key == key && memory->version == version_once_unlocked(stripe);
  struct rz_sync *sync = rz_sync_get(key);
  rz_sync_give(sync, &self->clock);
  if (was_known) // its own clock is no news to it
    memory->version = version_once_unlocked(stripe);
  rz_end_epoch(self);
  return sync;
}

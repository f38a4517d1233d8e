// Finds a 32-bit id by a 64-bit hash alone, without a lock. The hash's top bits pick an entry, and
// that holds 32 more of them beside the id, so a look-up touches one cache line.
//
// A table that fills up is replaced by a larger, empty one. So an index suits only what does no
// harm by being stored twice.
#pragma once

#include "base/base.h"

struct rz_index_table {
  unsigned shift;
  atomic_size_t room;
  _Atomic uint64_t entries[];
};

typedef _Atomic(struct rz_index_table *) rz_index;

void rz_index_init(rz_index *index);

// 0 if there is none.
uint32_t rz_index_find(rz_index *index, uint64_t hash);

// `id` must not be 0.
void rz_index_add(rz_index *index, uint64_t hash, uint32_t id);

// Like rz_index_find, but it looks only in the two likeliest entries, and chooses with no branch.
RZ_INLINE uint32_t rz_index_peek(rz_index *index, uint64_t hash) {
  struct rz_index_table *table = RZ_LOAD(*index);
  _Atomic uint64_t *entries = &table->entries[hash >> table->shift];
  uint64_t first = RZ_LOAD(entries[0]);
  uint64_t second = RZ_LOAD(entries[1]);
  uint64_t entry = __builtin_unpredictable(first >> 32 == (uint32_t)hash) ? first : second;
  return RZ_LIKELY(entry >> 32 == (uint32_t)hash) ? entry : 0;
}

// A hash starts as 0, takes in each word, and is then finished.
RZ_INLINE uint64_t rz_hash(uint64_t hash, uint64_t word) {
  return (hash + word) * 0x9e3779b97f4a7c15;
}
RZ_INLINE uint64_t rz_hash_finish(uint64_t hash) { return hash ^ (hash >> 24 & UINT32_MAX); }

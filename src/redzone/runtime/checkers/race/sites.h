// Numbers the places that accesses come from.
//
// Each site is kept once, under a number that fits in a cell. A cache leads to that from a key
// which is quick to make: the sum of hashes of the calling context, the locks held and the place.
#pragma once

#include "base/index.h"
#include "checkers/race/cell.h"
#include "process/trace.h"

struct rz_site {
  uintptr_t pc;    // 0 for a call of the runtime, where `callers` has it
  const char *via; // the library function that made the access, or null
  rz_trace_id callers;
  uint32_t size;     // 0 where it varies
  uint32_t locks;    // as by rz_held_locks_save
  bool is_unchecked; // of an allocation: code that we cannot see has asked for it
};

// Keys less than 16 apart are one. Those of a function's tests differ as their addresses do, and so
// share cache lines.
enum { RZ_SITE_CACHE_SIZE = 1 << 19, RZ_SITE_KEY_STEP = 16 };
extern _Atomic uint64_t *rz_site_cache;
extern struct rz_site *rz_sites;
extern rz_index rz_merged_sites_by_hash;

void rz_sites_init(void);

RZ_INLINE _Atomic uint64_t *rz_site_cache_entry(uint64_t key) {
  return &rz_site_cache[key / RZ_SITE_KEY_STEP % RZ_SITE_CACHE_SIZE];
}

// 0 if there is none.
RZ_INLINE uint32_t rz_site_cached(uint64_t key) {
  uint64_t entry = RZ_LOAD(*rz_site_cache_entry(key));
  return RZ_LIKELY((entry ^ key) >> RZ_SITE_BITS == 0) ? entry % (1 << RZ_SITE_BITS) : 0;
}

// Its number, which is then cached. The locks are those that the thread holds.
RZ_PRESERVE_ALL uint32_t rz_site_add(uint64_t key, const struct rz_site *site);

// The site of one byte of a cell. Number 0 is the unknown site.
const struct rz_site *rz_site_in(rz_cell cell, unsigned byte);

// Its frames, innermost first.
struct rz_trace rz_site_trace(const struct rz_site *site, uintptr_t pcs[RZ_TRACE_LIMIT]);

// A number that stands for `site` in these bytes and for `rest` in the others, so that accesses to
// neighbouring fields can share a cell. 0 if there are too many of those.
RZ_PRESERVE_ALL uint32_t rz_site_merge(uint32_t rest, uint32_t site, unsigned bytes);

RZ_INLINE uint64_t rz_merged_site(uint32_t rest, uint32_t site, unsigned bytes) {
  return (uint64_t)rest << 32 | site << RZ_GRANULE | bytes;
}

// The same, but it may give 0 for one that exists.
RZ_INLINE uint32_t rz_merged_site_cached(uint32_t rest, uint32_t site, unsigned bytes) {
  return rz_index_peek(&rz_merged_sites_by_hash,
                       rz_hash_finish(rz_hash(0, rz_merged_site(rest, site, bytes))));
}

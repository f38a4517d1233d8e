#include "checkers/race/sites.h"

#include "base/system.h"
#include "checkers/race/caps.h"
#include "process/locks.h"

// The highest numbers are those of merged sites.
enum { MOST_MERGED_SITES = 1 << 18, MOST_SITES = (1 << RZ_SITE_BITS) - MOST_MERGED_SITES };

_Atomic uint64_t *rz_site_cache;
struct rz_site *rz_sites;
rz_index rz_merged_sites_by_hash;
static rz_index sites_by_hash;
static uint64_t *merged_sites;
static atomic_size_t sites_used = 1, merged_sites_used;

void rz_sites_init(void) {
  rz_site_cache = rz_private_memory(RZ_SITE_CACHE_SIZE * sizeof *rz_site_cache);
  rz_sites = rz_private_memory(MOST_SITES * sizeof *rz_sites);
  merged_sites = rz_private_memory(MOST_MERGED_SITES * sizeof *merged_sites);
  rz_index_init(&sites_by_hash);
  rz_index_init(&rz_merged_sites_by_hash);
}

static uint32_t find_or_add_site(const struct rz_site *site) {
  uint64_t hash = rz_hash(rz_hash(0, site->pc), (uintptr_t)site->via);
  hash = rz_hash(hash, (uint64_t)site->size << 32 | site->callers);
  hash = rz_hash_finish(rz_hash(hash, rz_held_locks_hash));
  size_t number = rz_index_find(&sites_by_hash, hash);
  if (number)
    return number;
  number = atomic_fetch_add(&sites_used, 1);
  if (number >= MOST_SITES) {
    rz_limit_reached(RZ_LIMIT_SITES);
    return 0;
  }
  rz_sites[number] = *site;
  rz_sites[number].locks = rz_held_locks_save();
  rz_index_add(&sites_by_hash, hash, number);
  return number;
}

RZ_PRESERVE_ALL uint32_t rz_site_add(uint64_t key, const struct rz_site *site) {
  uint32_t number = find_or_add_site(site);
  RZ_STORE(*rz_site_cache_entry(key), key >> RZ_SITE_BITS << RZ_SITE_BITS | number);
  return number;
}

RZ_PRESERVE_ALL uint32_t rz_site_merge(uint32_t rest, uint32_t site, unsigned bytes) {
  uint64_t merged = rz_merged_site(rest, site, bytes);
  uint64_t hash = rz_hash_finish(rz_hash(0, merged));
  size_t number = rz_index_find(&rz_merged_sites_by_hash, hash);
  if (number || merged_sites_used >= MOST_MERGED_SITES)
    return number;
  number = atomic_fetch_add(&merged_sites_used, 1);
  if (number >= MOST_MERGED_SITES)
    return 0;
  merged_sites[number] = merged;
  rz_index_add(&rz_merged_sites_by_hash, hash, MOST_SITES + number);
  return MOST_SITES + number;
}

const struct rz_site *rz_site_in(rz_cell cell, unsigned byte) {
  uint32_t number = rz_cell_site(cell);
  while (number >= MOST_SITES) {
    uint64_t merged = merged_sites[number - MOST_SITES];
    number = merged >> byte & 1 ? (uint32_t)merged >> RZ_GRANULE : merged >> 32;
  }
  return &rz_sites[number];
}

struct rz_trace rz_site_trace(const struct rz_site *site, uintptr_t pcs[RZ_TRACE_LIMIT]) {
  struct rz_trace callers = rz_trace_get(site->callers);
  size_t depth = 0;
  if (site->pc)
    pcs[depth++] = site->pc;
  for (size_t i = 0; i < callers.depth && depth < RZ_TRACE_LIMIT; i++)
    pcs[depth++] = callers.pcs[i];
  return (struct rz_trace){pcs, depth};
}

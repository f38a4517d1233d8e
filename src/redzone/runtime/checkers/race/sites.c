#include "checkers/race/sites.h"

#include "base/system.h"
#include "checkers/race/caps.h"

// The highest numbers are those of merged sites.
enum { MOST_MERGED_SITES = 1 << 18, MOST_SITES = (1 << RZ_SITE_BITS) - MOST_MERGED_SITES };

rz_index rz_sites_by_hash, rz_merged_sites_by_hash;
static struct rz_site *sites;
static uint64_t *merged_sites;
static atomic_size_t sites_used = 1, merged_sites_used;

void rz_sites_init(void) {
  sites = rz_private_memory(MOST_SITES * sizeof *sites);
  merged_sites = rz_private_memory(MOST_MERGED_SITES * sizeof *merged_sites);
  rz_index_init(&rz_sites_by_hash);
  rz_index_init(&rz_merged_sites_by_hash);
}

RZ_PRESERVE_ALL uint32_t rz_site_find_or_add(uint64_t hash, uintptr_t pc, const char *via,
                                             rz_trace_id callers, uint32_t size) {
  size_t number = rz_index_find(&rz_sites_by_hash, hash);
  if (number)
    return number;
  number = atomic_fetch_add(&sites_used, 1);
  if (number >= MOST_SITES) {
    rz_limit_reached(RZ_LIMIT_SITES);
    return 0;
  }
  sites[number] = (struct rz_site){pc, via, callers, size};
  rz_index_add(&rz_sites_by_hash, hash, number);
  return number;
}

RZ_PRESERVE_ALL uint32_t rz_merged_site_find_or_add(uint64_t merged) {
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
  return &sites[number];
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

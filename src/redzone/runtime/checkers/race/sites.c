#include "checkers/race/sites.h"

#include "base/system.h"
#include "checkers/race/caps.h"

// The highest numbers are those of blends.
enum { MOST_BLENDS = 1 << 18, MOST_SITES = (1 << RZ_SITE_BITS) - MOST_BLENDS };

rz_index rz_sites_by_hash, rz_blends_by_hash;
static struct rz_site *sites;
static uint64_t *blends;
static atomic_size_t sites_used = 1, blends_used;

void rz_sites_init(void) {
  sites = rz_private_memory(MOST_SITES * sizeof *sites);
  blends = rz_private_memory(MOST_BLENDS * sizeof *blends);
  rz_index_init(&rz_sites_by_hash);
  rz_index_init(&rz_blends_by_hash);
}

RZ_ASIDE uint32_t rz_site_find_or_add(uint64_t hash, uintptr_t pc, const char *via,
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

RZ_ASIDE uint32_t rz_blend_find_or_add(uint64_t blend) {
  uint64_t hash = rz_hash_finish(rz_hash(0, blend));
  size_t number = rz_index_find(&rz_blends_by_hash, hash);
  if (number || blends_used >= MOST_BLENDS)
    return number;
  number = atomic_fetch_add(&blends_used, 1);
  if (number >= MOST_BLENDS)
    return 0;
  blends[number] = blend;
  rz_index_add(&rz_blends_by_hash, hash, MOST_SITES + number);
  return MOST_SITES + number;
}

const struct rz_site *rz_site_in(rz_cell cell, unsigned byte) {
  uint32_t number = rz_cell_site(cell);
  while (number >= MOST_SITES) {
    uint64_t blend = blends[number - MOST_SITES];
    number = blend >> byte & 1 ? (uint32_t)blend >> RZ_GRANULE : blend >> 32;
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

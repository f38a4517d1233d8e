// Numbers the places that accesses come from.
//
// A site says where an access came from. Each is kept once, under a number that fits in a cell.
#pragma once

#include "base/index.h"
#include "checkers/race/cell.h"
#include "process/trace.h"

struct rz_site {
  uintptr_t pc;    // 0 for a call of the runtime, where `callers` has it
  const char *via; // the library function that made the access, or null
  rz_trace_id callers;
  uint32_t size; // 0 where it varies
};

extern rz_index rz_sites_by_hash, rz_merged_sites_by_hash;

void rz_sites_init(void);

// The site of one byte of a cell. Number 0 is the unknown site.
const struct rz_site *rz_site_in(rz_cell cell, unsigned byte);

// Its frames, innermost first.
struct rz_trace rz_site_trace(const struct rz_site *site, uintptr_t pcs[RZ_TRACE_LIMIT]);

RZ_PRESERVE_ALL uint32_t rz_site_find_or_add(uint64_t hash, uintptr_t pc, const char *via,
                                             rz_trace_id callers, uint32_t size);
RZ_PRESERVE_ALL uint32_t rz_merged_site_find_or_add(uint64_t merged);

RZ_INLINE uint32_t rz_site_number(struct rz_site site) {
  uint64_t hash = rz_hash(0, (site.pc ?: (uint64_t)site.size << 48) + (uintptr_t)site.via);
  hash = rz_hash_finish(rz_hash(hash, site.callers));
  uint32_t number = rz_index_peek(&rz_sites_by_hash, hash);
  return RZ_LIKELY(number) ? number
                           : rz_site_find_or_add(hash, site.pc, site.via, site.callers, site.size);
}

// A number that stands for `site` in these bytes and for `rest` in the others, so that accesses to
// neighbouring fields can share a cell. 0 if there are too many of those.
RZ_INLINE uint32_t rz_site_merge(uint32_t rest, uint32_t site, unsigned bytes) {
  uint64_t merged = (uint64_t)rest << 32 | site << RZ_GRANULE | bytes;
  uint32_t number = rz_index_peek(&rz_merged_sites_by_hash, rz_hash_finish(rz_hash(0, merged)));
  return RZ_LIKELY(number) ? number : rz_merged_site_find_or_add(merged);
}

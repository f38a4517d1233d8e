// Checks an access against the history, and adds it. Callers are between rz_enter and rz_leave,
// which reports what was found.
#pragma once

#include "checkers/race/sites.h"
#include "checkers/race/thread_state.h"

struct rz_access {
  struct rz_range range;
  unsigned kind; // as in a cell
  struct rz_site site;
  const void *frame;    // where the site's callers are to be found, unless it has them
  rz_trace_id *callers; // null, or where they are kept for the function's other accesses
  uint32_t site_number; // 0 until it is needed
  bool is_last;         // to its memory, so the filter is of no use
};

void rz_access_record(rz_thread_state *self, struct rz_access *access);

// An access that an exported function, whose frame is `frame`, makes for its caller.
RZ_INLINE void rz_access_from(rz_thread_state *self, const void *frame, const char *via,
                              uintptr_t begin, size_t size, unsigned kind) {
  struct rz_site site = {.via = via, .size = via ? 0 : size};
  rz_access_record(self, &(struct rz_access){{begin, begin + size}, kind, site, .frame = frame});
}

// Keep a race for rz_leave, unless it is known.
RZ_PRESERVE_ALL void rz_race_found(rz_thread_state *self, struct rz_race race);

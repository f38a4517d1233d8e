// Looks for a cycle through a new nesting, in which every thread could be stuck at once: each wants
// a lock in a way that the next one's holding blocks, and no two exclude each other by a common
// lock.
#pragma once

#include "checkers/deadlock/graph.h"

// Each edge wants the lock that the next holds. It lasts until the next search.
struct rz_cycle {
  const uint32_t *edges;
  size_t length; // 0 if there is none
};

void rz_cycles_init(void);

// A shortest one, which starts with an edge of the nesting. Under the graph's lock.
struct rz_cycle rz_find_cycle(const struct rz_nested_lock *nesting);

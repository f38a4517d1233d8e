// The order in which locks have been taken. All of it is under one lock, which the caller holds.
//
// A nesting is one request for a lock, with all the locks that the thread held. It gives an edge
// from each of those to the one that it wants, and the others are that edge's guards.
#pragma once

#include "process/locks.h"

// A nesting is a run of these: first the lock that is wanted, and then those that are held.
struct rz_nested_lock {
  struct rz_saved_lock lock;
  union {
    rz_thread_id thread; // in the first
    uint32_t next_out;   // in the others: the next edge from this lock
  };
  uint32_t next_alike; // the next edge in its bucket of pairs
  uint8_t place;       // in the run
  uint8_t held_count;  // in the first
  bool is_edge;        // or else an earlier edge says as much, and this is only a guard
};

// What the graph and its search keep for a mutex. It is void unless the generations agree.
struct rz_lock_node {
  uint32_t generation;
  uint32_t first_out;
  bool has_edge_in;
  bool is_held_shared;  // in the cycle that `checked` names
  uint32_t checked;     // the number of a check of a cycle
  uint32_t searched[2]; // that of a search, by whether the lock was wanted shared
};

// When more are needed for locks that still live, the older half are forgotten.
enum { RZ_MOST_NESTED_LOCKS = 1 << 19 };

// An edge is the index of its held lock here. 0 is none.
extern struct rz_nested_lock *rz_nested_locks;

void rz_graph_init(void);
void rz_graph_clear(void);

// Whether a nesting with this hash has been offered. It needs no lock, and may say no wrongly.
bool rz_graph_knows(uint64_t hash);

// Returns the nesting, or null if it has no new edge.
const struct rz_nested_lock *rz_graph_add(uint64_t hash, const struct rz_acquisition *wanted,
                                          const struct rz_held_locks *held);

struct rz_lock_node *rz_node_of(struct rz_saved_lock lock);

// The edge from `held` to `wanted` that follows `edge`, or for 0 the first.
uint32_t rz_next_edge_between(struct rz_saved_lock held, struct rz_saved_lock wanted,
                              uint32_t edge);

RZ_INLINE const struct rz_nested_lock *rz_nesting_of(uint32_t edge) {
  return &rz_nested_locks[edge - rz_nested_locks[edge].place];
}

RZ_INLINE bool rz_is_same_lock(struct rz_saved_lock a, struct rz_saved_lock b) {
  return a.mutex == b.mutex && a.generation == b.generation;
}

RZ_INLINE bool rz_lock_still_lives(struct rz_saved_lock lock) {
  return rz_mutexes[lock.mutex].generation == lock.generation;
}

// Null if the nesting does not hold it.
RZ_INLINE const struct rz_nested_lock *rz_held_in(const struct rz_nested_lock *nesting,
                                                  struct rz_saved_lock lock) {
  for (size_t i = 1; i <= nesting->held_count; i++)
    if (rz_is_same_lock(nesting[i].lock, lock))
      return &nesting[i];
  return NULL;
}

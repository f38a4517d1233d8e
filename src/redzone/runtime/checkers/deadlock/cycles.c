#include "checkers/deadlock/cycles.h"

// A search may cross the whole graph. But where nearly every nesting is new, as with pairs drawn
// from many locks, searches get only a few steps each. A cycle of two is always found.
enum { MOST_SAVED_STEPS = 1 << 21, STEPS_FOR_A_NESTING = 2 };
static size_t saved_steps = MOST_SAVED_STEPS;

// The queue of a breadth-first search. Its first entry stands for the new nesting.
static struct reached {
  uint32_t edge;
  uint32_t from; // an earlier entry
} *reached_edges;
static uint32_t *cycle_edges;

void rz_cycles_init(void) {
  reached_edges = rz_private_memory(RZ_MOST_NESTED_LOCKS * sizeof *reached_edges);
  cycle_edges = rz_private_memory(RZ_MOST_NESTED_LOCKS * sizeof *cycle_edges);
}

static bool locks_conflict(struct rz_saved_lock a, struct rz_saved_lock b) {
  return !a.is_shared || !b.is_shared;
}

static bool exclude_each_other(const struct rz_nested_lock *a, const struct rz_nested_lock *b) {
  for (size_t i = 1; i <= a->held_count; i++) {
    const struct rz_nested_lock *same = rz_held_in(b, a[i].lock);
    if (same && locks_conflict(same->lock, a[i].lock))
      return true;
  }
  return false;
}

// Whether a thread at `nesting` could be waiting for one at `edge`, which holds the lock in
// question.
static bool can_wait_for(const struct rz_nested_lock *nesting, uint32_t edge) {
  return locks_conflict(nesting->lock, rz_nested_locks[edge].lock) &&
         !exclude_each_other(nesting, rz_nesting_of(edge));
}

// The search has compared each step with its neighbours and with the first.
static bool has_common_guard(struct rz_cycle cycle) {
  static uint32_t checks;
  checks++;
  for (size_t step = 0; step < cycle.length; step++) {
    const struct rz_nested_lock *nesting = rz_nesting_of(cycle.edges[step]);
    for (size_t i = 1; i <= nesting->held_count; i++) {
      struct rz_saved_lock held = nesting[i].lock;
      if (!rz_lock_still_lives(held)) { // so it has no node
        for (size_t earlier = 0; earlier < step; earlier++)
          if (exclude_each_other(nesting, rz_nesting_of(cycle.edges[earlier])))
            return true;
        continue;
      }
      struct rz_lock_node *node = rz_node_of(held);
      if (node->checked == checks && !(node->is_held_shared && held.is_shared))
        return true;
      node->checked = checks;
      node->is_held_shared = held.is_shared;
    }
  }
  return false;
}

// A lock may end with no call, as when its function returns.
static bool has_vanished_lock(struct rz_cycle cycle) {
  uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
  struct rz_range unused_stack = {rz_self->stack.begin, frame};
  bool knows_stack = rz_range_has(rz_self->stack, frame) && !rz_self->switches_stacks;
  for (size_t step = 2; step < cycle.length; step++) { // the first two are in use right now
    struct rz_mutex *mutex = &rz_mutexes[rz_nested_locks[cycle.edges[step]].lock.mutex];
    if ((knows_stack && rz_range_has(unused_stack, mutex->address)) ||
        rz_mutex_is_overwritten(mutex))
      return true;
  }
  return false;
}

// The one that runs through entry `from` of the queue and then `last`, if that leads back.
static struct rz_cycle close_cycle(const struct rz_nested_lock *start, uint32_t from,
                                   uint32_t last) {
  const struct rz_nested_lock *first = rz_held_in(start, rz_nesting_of(last)->lock);
  if (!first || !first->is_edge || !locks_conflict(first->lock, rz_nesting_of(last)->lock))
    return (struct rz_cycle){0};
  uint32_t *end = cycle_edges + RZ_MOST_NESTED_LOCKS;
  uint32_t *edges = end;
  for (*--edges = last; from; from = reached_edges[from].from)
    *--edges = reached_edges[from].edge;
  *--edges = first - rz_nested_locks;
  struct rz_cycle cycle = {edges, end - edges};
  return has_common_guard(cycle) || has_vanished_lock(cycle) ? (struct rz_cycle){0} : cycle;
}

static struct rz_cycle search_for_cycle(const struct rz_nested_lock *start) {
  static uint32_t searches;
  searches++;
  for (uint32_t at = 0, count = 1; at < count; at++) {
    const struct rz_nested_lock *waiter = at ? rz_nesting_of(reached_edges[at].edge) : start;
    for (uint32_t edge = rz_node_of(waiter->lock)->first_out; edge && saved_steps;
         edge = rz_nested_locks[edge].next_out, saved_steps--) {
      const struct rz_nested_lock *next = rz_nesting_of(edge);
      if (!rz_lock_still_lives(next->lock) || !can_wait_for(waiter, edge) ||
          exclude_each_other(start, next))
        continue;
      struct rz_cycle cycle = close_cycle(start, at, edge);
      if (cycle.length)
        return cycle;
      uint32_t *searched = &rz_node_of(next->lock)->searched[next->lock.is_shared];
      if (*searched != searches)
        reached_edges[count++] = (struct reached){edge, at};
      *searched = searches;
    }
  }
  return (struct rz_cycle){0};
}

struct rz_cycle rz_find_cycle(const struct rz_nested_lock *nesting) {
  saved_steps = rz_min(saved_steps + STEPS_FOR_A_NESTING, MOST_SAVED_STEPS);
  bool can_be_reached = false;
  for (size_t i = 1; i <= nesting->held_count; i++) {
    struct rz_saved_lock held = nesting[i].lock;
    if (!nesting[i].is_edge || !rz_node_of(held)->has_edge_in)
      continue;
    can_be_reached = true;
    for (uint32_t edge = 0; (edge = rz_next_edge_between(nesting->lock, held, edge));) {
      struct rz_cycle cycle =
          can_wait_for(nesting, edge) ? close_cycle(nesting, 0, edge) : (struct rz_cycle){0};
      if (cycle.length)
        return cycle;
    }
  }
  return can_be_reached ? search_for_cycle(nesting) : (struct rz_cycle){0};
}

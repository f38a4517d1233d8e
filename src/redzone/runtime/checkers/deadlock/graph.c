#include "checkers/deadlock/graph.h"

#include "base/index.h"

// A pair of locks may be nested under any number of others. A few such edges are enough to find one
// whose guards the opposite order lacks.
enum { MOST_EDGES_FOR_A_PAIR = 4, FIRST_ROOM = 1 << 12 };

struct rz_nested_lock *rz_nested_locks;
static size_t nested_count = 1, nested_room = FIRST_ROOM;
static uint32_t *edges_by_pair; // as many buckets as there is room
static struct rz_lock_node *lock_nodes;

enum { KNOWN_SETS = 1 << 16, KNOWN_WAYS = 8 };
static _Atomic uint32_t (*known_nestings)[KNOWN_WAYS];

void rz_graph_init(void) {
  rz_nested_locks = rz_private_memory(RZ_MOST_NESTED_LOCKS * sizeof *rz_nested_locks);
  edges_by_pair = rz_private_memory(RZ_MOST_NESTED_LOCKS * sizeof *edges_by_pair);
  lock_nodes = rz_private_memory(RZ_MUTEX_LIMIT * sizeof *lock_nodes);
  known_nestings = rz_private_memory(KNOWN_SETS * sizeof *known_nestings);
}

void rz_graph_clear(void) {
  rz_graph_init();
  nested_count = 1;
}

RZ_INLINE _Atomic uint32_t *known_set_of(uint64_t hash) {
  return known_nestings[hash / (UINT64_MAX / KNOWN_SETS + 1)];
}

RZ_INLINE uint32_t known_tag_of(uint64_t hash) { return (uint32_t)hash | 1; }

RZ_ALWAYS_INLINE bool rz_graph_knows(uint64_t hash) {
#pragma nounroll
  for (size_t way = 0; way < KNOWN_WAYS; way++)
    if (RZ_LIKELY(RZ_LOAD(known_set_of(hash)[way]) == known_tag_of(hash)))
      return true;
  return false;
}

static void make_known(uint64_t hash) {
  static size_t evictions;
  _Atomic uint32_t *set = known_set_of(hash);
  size_t way = 0;
  while (way < KNOWN_WAYS && set[way])
    way++;
  RZ_STORE(set[way < KNOWN_WAYS ? way : evictions++ % KNOWN_WAYS], known_tag_of(hash));
}

struct rz_lock_node *rz_node_of(struct rz_saved_lock lock) {
  struct rz_lock_node *node = &lock_nodes[lock.mutex];
  if (node->generation != lock.generation)
    *node = (struct rz_lock_node){.generation = lock.generation};
  return node;
}

static uint32_t *bucket_of_pair(struct rz_saved_lock held, struct rz_saved_lock wanted) {
  uint64_t hash = rz_hash(0, (uint64_t)held.generation << 32 | held.mutex);
  hash = rz_hash(hash, (uint64_t)wanted.generation << 32 | wanted.mutex);
  return &edges_by_pair[hash >> (64 - rz_log2(nested_room))];
}

uint32_t rz_next_edge_between(struct rz_saved_lock held, struct rz_saved_lock wanted,
                              uint32_t edge) {
  edge = edge ? rz_nested_locks[edge].next_alike : *bucket_of_pair(held, wanted);
  while (edge && !(rz_is_same_lock(rz_nested_locks[edge].lock, held) &&
                   rz_is_same_lock(rz_nesting_of(edge)->lock, wanted)))
    edge = rz_nested_locks[edge].next_alike;
  return edge;
}

static void link_edges(struct rz_nested_lock *nesting) {
  for (struct rz_nested_lock *held = nesting + 1; held <= nesting + nesting->held_count; held++) {
    if (!held->is_edge)
      continue;
    uint32_t *out = &rz_node_of(held->lock)->first_out;
    uint32_t *alike = bucket_of_pair(held->lock, nesting->lock);
    held->next_out = *out;
    held->next_alike = *alike;
    *out = *alike = held - rz_nested_locks;
    rz_node_of(nesting->lock)->has_edge_in = true;
  }
}

// Returns whether the nesting has an edge left.
static bool unlink_edges(struct rz_nested_lock *nesting) {
  bool has_edge = false;
  for (struct rz_nested_lock *held = nesting + 1; held <= nesting + nesting->held_count; held++) {
    lock_nodes[held->lock.mutex].first_out = 0;
    held->is_edge &= rz_lock_still_lives(held->lock) && rz_lock_still_lives(nesting->lock);
    has_edge |= held->is_edge;
  }
  return has_edge;
}

// Keep the nestings from index `oldest` on whose locks still live.
static void compact_nestings(size_t oldest) {
  size_t kept = 1;
  for (size_t at = 1, length; at < nested_count; at += length) {
    length = rz_nested_locks[at].held_count + 1;
    if (unlink_edges(&rz_nested_locks[at]) && at >= oldest)
      for (size_t i = 0; i < length; i++)
        rz_nested_locks[kept++] = rz_nested_locks[at + i];
  }
  nested_count = kept;
}

static RZ_COLD void make_room_for_nestings(void) {
  compact_nestings(0);
  if (nested_count > nested_room / 2 && nested_room < RZ_MOST_NESTED_LOCKS) {
    nested_room *= 2;
  } else if (nested_count > nested_room / 8 * 7) {
    compact_nestings(nested_count / 2);
    rz_zero((uintptr_t)known_nestings, KNOWN_SETS * sizeof *known_nestings);
  }
  rz_zero((uintptr_t)edges_by_pair, nested_room * sizeof *edges_by_pair);
  for (size_t at = 1; at < nested_count; at += rz_nested_locks[at].held_count + 1)
    link_edges(&rz_nested_locks[at]);
}

// Whether edge `a` closes every cycle that edge `b`, of the same pair, would: it blocks and is
// blocked as readily, and has no guard that the other lacks.
static bool edge_covers(uint32_t a, uint32_t b) {
  const struct rz_nested_lock *own = rz_nesting_of(a);
  const struct rz_nested_lock *other = rz_nesting_of(b);
  if (own->lock.is_shared > other->lock.is_shared ||
      rz_nested_locks[a].lock.is_shared > rz_nested_locks[b].lock.is_shared)
    return false;
  for (size_t i = 1; i <= own->held_count; i++) {
    const struct rz_nested_lock *same = rz_held_in(other, own[i].lock);
    if (&own[i] != &rz_nested_locks[a] && (!same || same->lock.is_shared > own[i].lock.is_shared))
      return false;
  }
  return true;
}

static bool is_worth_an_edge(uint32_t edge) {
  struct rz_saved_lock held = rz_nested_locks[edge].lock;
  const struct rz_nested_lock *nesting = rz_nesting_of(edge);
  size_t count = 0;
  size_t fewest_held = SIZE_MAX;
  for (uint32_t other = 0; (other = rz_next_edge_between(held, nesting->lock, other));) {
    if (edge_covers(other, edge))
      return false;
    if (rz_nesting_of(other)->lock.is_shared == nesting->lock.is_shared &&
        rz_nested_locks[other].lock.is_shared == held.is_shared) {
      count++;
      fewest_held = rz_min(fewest_held, rz_nesting_of(other)->held_count);
    }
  }
  return count < MOST_EDGES_FOR_A_PAIR || nesting->held_count < fewest_held;
}

const struct rz_nested_lock *rz_graph_add(uint64_t hash, const struct rz_acquisition *wanted,
                                          const struct rz_held_locks *held) {
  if (nested_count + held->count + 1 > nested_room)
    make_room_for_nestings();
  make_known(hash);
  struct rz_nested_lock *nesting = &rz_nested_locks[nested_count];
  *nesting = (struct rz_nested_lock){
      .lock = rz_acquisition_save(wanted), .thread = rz_self->id, .held_count = held->count};
  for (size_t i = 1; i <= held->count; i++)
    nesting[i] =
        (struct rz_nested_lock){.lock = rz_acquisition_save(&held->list[i - 1]), .place = i};
  bool has_edge = false;
  for (size_t i = 1; i <= held->count; i++)
    has_edge |= nesting[i].is_edge = is_worth_an_edge(nested_count + i);
  if (!has_edge)
    return NULL;
  nested_count += held->count + 1;
  link_edges(nesting);
  return nesting;
}

// From a pair of cells to a finding: a race, or a use after free.
#include "checkers/race/access.h"
#include "checkers/race/annotations.h"
#include "checkers/race/epochs.h"
#include "checkers/race/library_order.h"
#include "checkers/race/modules.h"
#include "findings/finding.h"
#include "findings/locks.h"

struct rz_racing_access {
  int thread;
  uintptr_t address;
  size_t size;
  bool is_write, is_atomic;
  struct rz_trace stack;
};

// The pairs of sites that have been dealt with.
static rz_index known_pairs;

void rz_races_init(void) { rz_index_init(&known_pairs); }

static uint64_t hash_of_pair(uint64_t a, uint64_t b) {
  return rz_hash(rz_hash(0, rz_min(a, b)), rz_max(a, b));
}

static uintptr_t first_shared_byte(const struct rz_race *race) {
  return race->granule + __builtin_ctz(rz_cell_bytes(race->own & race->other));
}

// Of a cell that has been cut down to the bytes of one race.
static const struct rz_site *site_in(rz_cell cell) { return rz_site_in(cell, __builtin_ctz(cell)); }

static bool is_after_free(const struct rz_race *race) {
  return rz_same_epoch(race->other, RZ_NEVER);
}

static bool is_new_race(const struct rz_race *race) {
  uint64_t hash = hash_of_pair((uintptr_t)site_in(race->own), (uintptr_t)site_in(race->other));
  if (rz_options.shows_repeats)
    hash = rz_hash(rz_hash(hash, race->access.begin),
                   hash_of_pair(rz_batch_of(race->own).thread, rz_batch_of(race->other).thread));
  hash = rz_hash_finish(hash);
  if (rz_index_find(&known_pairs, hash) ||
      (!is_after_free(race) && rz_is_benign(first_shared_byte(race))))
    return false;
  rz_index_add(&known_pairs, hash, true);
  return true;
}

// Each byte of the other cell may have a site of its own.
RZ_PRESERVE_ALL void rz_race_found(rz_thread_state *self, const struct rz_race *found) {
  struct rz_race race = *found;
  if (is_after_free(&race) && !rz_is_freed(race.granule + __builtin_ctz(race.own)))
    return;
  for (race.other &= race.own | ~(rz_cell)RZ_CELL_BYTES;
       rz_cell_bytes(race.other) && self->race_count < RZ_RACES_AT_ONCE;
       race.other &= race.other - 1)
    if (is_new_race(&race))
      self->races[self->race_count++] = race;
}

// The instruction or the call that made the access. 0 if that is not known.
static uintptr_t origin_of(const struct rz_site *site) {
  struct rz_trace callers = rz_trace_get(site->callers);
  for (size_t i = 0; !site->pc && i < callers.depth; i++)
    if (!rz_is_runtime_code(callers.pcs[i]))
      return callers.pcs[i];
  return site->pc;
}

// Unchecked code may synchronise in ways that we cannot see, so what it asks of libc proves
// nothing. The C++ library does so only to count references, and copies on the program's behalf.
static bool is_trustworthy(const struct rz_site *site) {
  if (!site->via || !origin_of(site))
    return true;
  bool frees = rz_has_prefix(site->via, "free") || rz_has_prefix(site->via, "operator delete");
  return rz_range_has(rz_cxx_library, origin_of(site)) ? !frees
                                                       : rz_is_checked_code(origin_of(site));
}

// Only the reporter can tell whether other stacks mean other lines of the program. But recursion
// gives one pair of instructions no end of stacks.
static bool was_asked_enough(const struct rz_race *race) {
  enum { ENOUGH = 12, TALLIES = 1 << 12 };
  static struct tally {
    _Atomic uint64_t pair;
    atomic_uint count;
  } tallies[TALLIES];
  uint64_t pair = hash_of_pair(origin_of(site_in(race->own)), origin_of(site_in(race->other)));
  struct tally *tally = &tallies[(pair >> 32) % TALLIES];
  if (atomic_exchange(&tally->pair, pair) != pair)
    tally->count = 0;
  return ++tally->count > ENOUGH && !rz_options.shows_repeats;
}

static struct rz_racing_access racing_access(rz_cell cell, enum rz_kind kind, uintptr_t address,
                                             size_t size, struct rz_trace stack) {
  return (struct rz_racing_access){.thread = (int)rz_batch_of(cell).thread,
                                   .address = address,
                                   .size = size,
                                   .is_write = rz_is_write(kind),
                                   .is_atomic = !site_in(cell)->via && rz_is_atomic(kind),
                                   .stack = stack};
}

static void record_access(const struct rz_racing_access *access, const struct rz_site *site) {
  rz_record_text("access", access->is_write ? "write" : "read");
  rz_record_address("address", access->address);
  if (access->size)
    rz_record_number("size", access->size);
  if (site->via)
    rz_record_text("via", site->via);
  if (access->is_atomic)
    rz_record_flag("atomic", true);
  rz_record_locks(site->locks);
}

// Of what a loop accesses, only the element in question is shown. The use of a lock has no size.
static struct rz_racing_access later_access(const struct rz_race *race,
                                            uintptr_t pcs[RZ_TRACE_LIMIT]) {
  const struct rz_site *own = site_in(race->own);
  uintptr_t address = first_shared_byte(race);
  size_t size = own->size ?: race->access.end - race->access.begin;
  return racing_access(race->own, race->own_kind, address - (address - race->access.begin) % size,
                       own->via && rz_is_atomic(race->own_kind) ? 0 : size, rz_trace_unwind(pcs));
}

static void report_use_after_free(const struct rz_race *race) {
  uintptr_t pcs[RZ_TRACE_LIMIT];
  struct rz_racing_access use = later_access(race, pcs);
  if (was_asked_enough(race))
    return;
  rz_finding_begin_anyway("use-after-free", use.stack);
  record_access(&use, site_in(race->own));
  rz_record_address("first_invalid", first_shared_byte(race));
  rz_ask_describes(first_shared_byte(race));
  rz_finding_end();
}

static void report_race(const struct rz_race *race) {
  uintptr_t address = first_shared_byte(race);
  const struct rz_site *own = site_in(race->own);
  const struct rz_site *other = site_in(race->other);
  if (!is_trustworthy(own) || !is_trustworthy(other) || rz_range_has(rz_cxx_library, address) ||
      was_asked_enough(race))
    return;
  uintptr_t pcs[2][RZ_TRACE_LIMIT];
  struct rz_racing_access later = later_access(race, pcs[0]);
  struct rz_racing_access earlier = racing_access(race->other, race->other_kind, address,
                                                  other->size, rz_site_trace(other, pcs[1]));
  rz_finding_begin_anyway("data-race", later.stack);
  record_access(&later, own);
  rz_record_address("first_invalid", address);
  rz_record_open("previous", '{');
  record_access(&earlier, other);
  rz_record_thread("thread", earlier.thread);
  rz_record_trace("stack", earlier.stack);
  rz_record_close('}');
  rz_ask_describes(address);
  if (rz_is_ordered_by_library(rz_record_current()))
    rz_finding_cancel();
  else
    rz_finding_end();
}

RZ_COLD void rz_report_races(rz_thread_state *self) {
  for (size_t i = 0; i < self->race_count; i++)
    (is_after_free(&self->races[i]) ? report_use_after_free : report_race)(&self->races[i]);
  self->race_count = 0;
}

#include "process/mappings.h"

#include "base/real.h"
#include "base/system.h"

enum { MAPPING_LIMIT = 1 << 22, MAPPINGS_PATIENCE_SECONDS = 1 };

struct rz_mapping *rz_mappings;
size_t rz_mapping_count;

static struct rz_lock mappings_lock;
static atomic_bool mappings_given_up;

bool rz_mappings_are_given_up(void) { return atomic_load(&mappings_given_up); }
void rz_mappings_give_up(void) { atomic_store(&mappings_given_up, true); }

bool rz_mappings_lock(void) {
  if (!RZ_HEAP_QUARANTINE || rz_mappings_are_given_up())
    return false;
  if (rz_lock_within(&mappings_lock, MAPPINGS_PATIENCE_SECONDS))
    return true;
  rz_mappings_give_up();
  return false;
}

void rz_mappings_unlock(void) { rz_unlock(&mappings_lock); }

void rz_mappings_settle(void) {
  if (rz_mappings_lock())
    rz_mappings_unlock();
}

// The holder has vanished, perhaps in the middle of a change.
void rz_mappings_forked(void) {
  if (rz_lock_try(&mappings_lock))
    rz_mappings_unlock();
  else
    rz_mappings_give_up();
}

// The index of the first mapping that begins below `address`.
static size_t first_mapping_below(uintptr_t address) {
  size_t low = 0;
  for (size_t high = rz_mapping_count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (rz_mappings[middle].range.begin < address)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

enum rz_mapping_kind rz_mapping_kind_at(uintptr_t address) {
  size_t index = first_mapping_below(address + 1);
  bool is_listed = index < rz_mapping_count && address < rz_mappings[index].range.end;
  return is_listed ? rz_mappings[index].kind : RZ_MAPPING_OTHER;
}

void rz_mappings_set(struct rz_range range, enum rz_mapping_kind kind) {
  if (range.begin >= range.end)
    return;
  if (!rz_mappings)
    rz_mappings = rz_private_memory(MAPPING_LIMIT * sizeof *rz_mappings);
  size_t first = first_mapping_below(range.end);
  size_t end = first;
  while (end < rz_mapping_count && rz_mappings[end].range.end > range.begin)
    end++;

  // Those from `first` to `end` overlap the range, and the outer two may stick out of it.
  struct rz_mapping parts[3];
  size_t count = 0;
  if (first < end && rz_mappings[first].range.end > range.end)
    parts[count++] =
        (struct rz_mapping){{range.end, rz_mappings[first].range.end}, rz_mappings[first].kind};
  if (kind != RZ_MAPPING_OTHER)
    parts[count++] = (struct rz_mapping){range, kind};
  if (first < end && rz_mappings[end - 1].range.begin < range.begin)
    parts[count++] = (struct rz_mapping){{rz_mappings[end - 1].range.begin, range.begin},
                                         rz_mappings[end - 1].kind};
  if (rz_mapping_count + count > MAPPING_LIMIT) {
    rz_mappings_give_up();
    return;
  }
  rz_memmove(rz_mappings + first + count, rz_mappings + end,
             (rz_mapping_count - end) * sizeof *rz_mappings);
  rz_memcpy(rz_mappings + first, parts, count * sizeof *parts);
  rz_mapping_count += count - (end - first);
}

void rz_mappings_make_writable(struct rz_range range) {
  for (size_t index; (index = first_mapping_below(range.end)) < rz_mapping_count;) {
    struct rz_mapping found = rz_mappings[index];
    if (found.range.end <= range.begin || range.begin >= range.end)
      return;
    struct rz_range part = {rz_max(found.range.begin, range.begin),
                            rz_min(found.range.end, range.end)};
    range.end = part.begin;
    if (found.kind != RZ_MAPPING_RESERVED)
      continue;
    // An arena that grows step by step stays one entry.
    const struct rz_mapping *below = &rz_mappings[index + 1];
    if (index + 1 < rz_mapping_count && below->range.end == part.begin &&
        below->kind == RZ_MAPPING_PRIVATE)
      part.begin = below->range.begin;
    rz_mappings_set(part, RZ_MAPPING_PRIVATE);
  }
}

#include "heap/classes.h"

#include "events.h"
#include "heap/spans.h"

struct rz_class rz_classes[RZ_CLASS_LIMIT];
uint8_t rz_class_by_size[RZ_LARGEST_SMALL / RZ_MIN_ALIGNMENT + 1];

size_t rz_least_red_zone = RZ_HEADER_SIZE;
static size_t widest_red_zone = RZ_WIDEST_RED_ZONE;

// No narrower than ASan's, so that no jump which it catches gets past us.
size_t rz_red_zone_for(size_t size) {
  static const size_t largest_size[] = {48, 96, 448, 3968, 16128, 32256, 64512};
  size_t zone = RZ_HEADER_SIZE;
  if (!RZ_HEAP_RED_ZONES)
    return zone;
  for (size_t i = 0; i < RZ_COUNT(largest_size) && size > largest_size[i]; i++)
    zone *= 2;
  return rz_max(rz_min(zone, widest_red_zone), rz_least_red_zone);
}

static void choose_states(struct rz_class *class) {
  bool are_few = class->slots <= class->units * RZ_FEW_STATES;
  class->states_per_unit = are_few ? RZ_FEW_STATES : RZ_MANY_STATES;
  class->states = rz_slot_states + (are_few ? 0 : RZ_UNIT_LIMIT * RZ_FEW_STATES);
}

static struct rz_class new_class(size_t block_size) {
  // Eight classes to each doubling waste an eighth at most. A compact heap has twice as many.
  size_t needed = block_size + rz_red_zone_for(block_size);
  size_t in_doubling = RZ_HEAP_COMPACT && needed < RZ_KIB ? 16 : 8;
  size_t step = rz_max(RZ_MIN_ALIGNMENT, ((size_t)1 << rz_log2(needed)) / in_doubling);
  // A round size would put the same field of every block into the same few sets of the cache.
  size_t skew = step > RZ_MIN_ALIGNMENT ? rz_align_down(step / 8, 32) + RZ_MIN_ALIGNMENT : 0;
  size_t slot_size = rz_align_up(needed + skew, step) - skew;
  struct rz_class class = {.slot_size = rz_max(RZ_SMALLEST_SLOT, slot_size)};
  class.margin = rz_red_zone_for(class.slot_size);
  class.units = class.slot_size <= 512 ? 1 : class.slot_size <= 4 * RZ_KIB ? 4 : 8;
  class.slots = (class.units * RZ_UNIT - class.margin - RZ_HEADER_SIZE) / class.slot_size;
  class.reciprocal = ((uint64_t)1 << RZ_RECIPROCAL_BITS) / class.slot_size + 1;
  choose_states(&class);
  return class;
}

void rz_classes_init(void) {
  unsigned class = RZ_CLASS_LARGE;
  choose_states(&rz_classes[class]);
  for (size_t size = 0; size <= RZ_LARGEST_SMALL; size += RZ_MIN_ALIGNMENT) {
    while (size + rz_red_zone_for(size) > rz_classes[class].slot_size)
      if (!rz_classes[++class].slot_size) // one that exists may have spans
        rz_classes[class] = new_class(size);
    rz_class_by_size[size / RZ_MIN_ALIGNMENT] = class;
  }
}

void rz_classes_set_red_zones(size_t least, size_t widest) {
  if (least <= rz_least_red_zone && widest == widest_red_zone)
    return;
  rz_least_red_zone = rz_max(rz_align_up(least, RZ_MIN_ALIGNMENT), RZ_HEADER_SIZE);
  widest_red_zone = rz_align_up(widest, RZ_MIN_ALIGNMENT);
  rz_classes_init();
}

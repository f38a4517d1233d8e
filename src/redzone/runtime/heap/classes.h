// Size classes. A small block lives in a slot of its class: a header, the block, then padding.
// The padding and the next slot's header together are the red zone between two blocks.
#pragma once

#include "base/base.h"

enum {
  RZ_MIN_ALIGNMENT = 16,
  RZ_HEADER_SIZE = 16,
  RZ_WIDEST_RED_ZONE = 2048,
  RZ_SMALLEST_SLOT = 32,
  RZ_LARGEST_SMALL = 31 * 1024, // a larger block gets a span of its own
  RZ_CLASS_LIMIT = 96,
  RZ_CLASS_LARGE = 0,
};

struct rz_class {
  uint32_t slot_size;
  uint32_t slots;  // in a span
  uint32_t margin; // red zone before a span's first slot
  uint16_t units;  // of a span
  uint16_t states_per_unit;
  uint64_t reciprocal;     // of slot_size, scaled by 2^RZ_RECIPROCAL_BITS
  _Atomic uint8_t *states; // those of a span's slots lie `states_per_unit` times its first unit on
};
enum { RZ_RECIPROCAL_BITS = 40 };

extern struct rz_class rz_classes[RZ_CLASS_LIMIT];
extern uint8_t rz_class_by_size[RZ_LARGEST_SMALL / RZ_MIN_ALIGNMENT + 1];

void rz_classes_init(void);

// From now on, keep each red zone within these bounds. Blocks that exist stay as they are.
void rz_classes_set_red_zones(size_t least, size_t widest);
extern size_t rz_least_red_zone;

// The least distance from a block of this size to its neighbours.
size_t rz_red_zone_for(size_t size);

RZ_INLINE unsigned rz_class_for(size_t size) {
  return rz_class_by_size[(size + RZ_MIN_ALIGNMENT - 1) / RZ_MIN_ALIGNMENT];
}

// From any address in the heap to the block that it belongs to.
#pragma once

#include "heap/spans.h"

// A freed block waits in one of two generations, until a sweep finds no pointer to it.
enum rz_slot_state {
  RZ_SLOT_AVAILABLE,
  RZ_SLOT_LIVE,
  RZ_SLOT_FREEING,
  RZ_SLOT_FREED_EVEN,
  RZ_SLOT_FREED_ODD,
  // A sweep that left something unread found no pointer, and then so did another.
  RZ_SLOT_UNSEEN_ONCE,
  RZ_SLOT_UNSEEN_TWICE,
};

struct rz_block {
  uintptr_t begin;
  size_t size;
  struct rz_range slot;
  struct rz_header *header;
  _Atomic uint8_t *state; // null if there is no such block
};

// `moved_headers` is null while they are in their slots.
RZ_INLINE struct rz_block rz_small_block(size_t first_unit, const struct rz_class *class,
                                         size_t index, struct rz_header *moved_headers) {
  uintptr_t slot = rz_unit_begin(first_unit) + class->margin + index * class->slot_size;
  struct rz_header *header = moved_headers ? &moved_headers[index] : (struct rz_header *)slot;
  return (struct rz_block){
      .begin = rz_align_up(slot + RZ_HEADER_SIZE, (uintptr_t)1 << (header->alignment_log % 16)),
      .size = rz_min(header->size, class->slot_size - RZ_HEADER_SIZE),
      .slot = {slot, slot + class->slot_size},
      .header = header,
      .state = rz_states_at(first_unit, class) + index,
  };
}

// The slot that an offset into a span falls in. The margins count as the slots next to them.
RZ_INLINE size_t rz_slot_index(const struct rz_class *class, size_t offset) {
  size_t past_margin = rz_max(offset, class->margin) - class->margin;
  return rz_min(past_margin * class->reciprocal >> RZ_RECIPROCAL_BITS, class->slots - 1);
}

RZ_INLINE size_t rz_span_slot_at(const struct rz_span *span, uintptr_t address) {
  if (span->class == RZ_CLASS_LARGE)
    return 0;
  return rz_slot_index(&rz_classes[span->class], address - rz_span_range(span).begin);
}

// The quick way to a small block, which does not look at its span.
RZ_INLINE bool rz_in_small_span(uintptr_t address) {
  return rz_in_heap(address) && rz_units[rz_unit_of(address)].class != RZ_CLASS_LARGE;
}

RZ_INLINE struct rz_block rz_small_block_at(uintptr_t address) {
  struct rz_unit unit = rz_units[rz_unit_of(address)];
  const struct rz_class *class = &rz_classes[unit.class];
  return rz_small_block(unit.first, class,
                        rz_slot_index(class, address - rz_unit_begin(unit.first)), NULL);
}

struct rz_block rz_span_block(struct rz_span *span, size_t index);

// The block in whose slot `address` lies. Its size and header are stale if the slot is available.
struct rz_block rz_block_at(uintptr_t address);

// The live or freed block that an access at `address` was most likely meant for.
struct rz_block rz_block_near(uintptr_t address);

// Add the block to the current record, as its "region".
void rz_block_record(struct rz_block block);

RZ_INLINE struct rz_range rz_block_range(struct rz_block block) {
  return (struct rz_range){block.begin, block.begin + block.size};
}

// Type mode's shadow, which says what type each part of memory has.
//
// Each two bytes of memory have a cell, which holds the number of their type, or 0 for none. Types
// of one byte alias everything, so they need no cell. A second plane says where each cell was set.
//
//   0x0000'0000'0000   the program, if it is not position independent
//   0x1000'0000'0000   cells: the address with bit 46 flipped
//   0x4200'0000'0000   origins
//   0x5000'0000'0000   our heap, the program, its libraries and its stacks
//
// A value at an odd address takes the cell of the byte before it, and not that of its last byte.
#pragma once

#include "base/arch.h"
#include "type_abi.h"

typedef uint16_t rz_cell;

// Beside RZ_CELL_NUMBER: it is part of a variable, whose type no copy changes.
enum { RZ_CELL_DECLARED = RZ_CELL_NUMBER + 1 };
#define RZ_EACH_CELL(value) ((uint64_t)(value) * 0x0001000100010001)

#define RZ_SHADOW_BIT ((uintptr_t)1 << RZ_SHADOW_FLIPPED_BIT)
#define RZ_SHADOW_BASE (RZ_HEAP_BASE ^ RZ_SHADOW_BIT)
#define RZ_LOW_MEMORY_END ((uintptr_t)1 << 40)
#define RZ_ORIGINS_BASE ((uintptr_t)0x420000000000)
#define RZ_ORIGINS_SIZE ((size_t)1 << 43)

RZ_INLINE bool rz_has_cells(uintptr_t begin, size_t size) {
  uintptr_t end = begin >= RZ_HEAP_BASE ? RZ_ADDRESS_LIMIT : RZ_LOW_MEMORY_END;
  return begin < end && size <= end - begin;
}

RZ_INLINE rz_cell *rz_cell_at(uintptr_t address) {
  return (rz_cell *)(rz_align_down(address, 2) ^ RZ_SHADOW_BIT) + RZ_SKEW / 2;
}

// There is no room for a second full plane, so addresses that lie terabytes apart share origins.
RZ_INLINE uint16_t *rz_origin_at(uintptr_t address) {
  uintptr_t offset = rz_align_down(address, 2) + (address & RZ_SHADOW_BIT) / 16;
  return (uint16_t *)(RZ_ORIGINS_BASE + offset % RZ_ORIGINS_SIZE) + RZ_SKEW;
}

typedef uint64_t rz_four_cells __attribute__((aligned(2), may_alias));

// Give one value to the cells or the origins of `size` bytes, a scalar's.
RZ_INLINE void rz_cells_fill(uint16_t *cells, size_t size, uint64_t four) {
  typedef uint32_t two_cells __attribute__((aligned(2), may_alias));
  if (RZ_LIKELY(size >= 8)) {
    *(rz_four_cells *)cells = four;
    *(rz_four_cells *)(cells + size / 2 - 4) = four;
  } else if (size == 4) {
    *(two_cells *)cells = four;
  } else {
    *cells = four;
  }
}

// Take the type from every cell that the range touches, but for those that have a bit of `kept`.
// A cell that stays as it is costs no memory.
RZ_INLINE void rz_cells_clear(uintptr_t begin, size_t size, rz_cell kept) {
  rz_cell *cell = rz_cell_at(begin);
  size_t left = (begin % 2 + size + 1) / 2;
#pragma clang loop unroll(disable) vectorize(disable)
  for (; left >= 4; cell += 4, left -= 4) {
    uint64_t four = *(rz_four_cells *)cell;
    if (four)
      *(rz_four_cells *)cell = four & ((four & RZ_EACH_CELL(kept)) / RZ_CELL_DECLARED * UINT16_MAX);
  }
#pragma clang loop unroll(disable) vectorize(disable)
  for (; left; cell++, left--)
    if (*cell && !(*cell & kept))
      *cell = 0;
}

// Uninit mode's shadow, which says what memory has yet to be written.
//
// Fresh memory is filled with a pattern. Each byte has a byte of shadow, which is 0 once checked
// code or libc has written it, and until then encodes the value that it is expected to hold. So
// there are two witnesses: a byte is unset only if its shadow is not 0, and it still has that
// value. If it has another, a library without checks has written it.
//
// A copy takes the shadow along, and so both witnesses.
//
// Each 16 bytes also have a byte of flags, which say how far one matching byte can be trusted.
#pragma once

#include "base/arch.h"
#include "uninit_abi.h"

#define RZ_UNINIT_FLIP ((uintptr_t)1 << RZ_UNINIT_FLIPPED_BIT)

// The program's memory lies below this, or from the heap on.
#define RZ_UNINIT_LOW_END ((uintptr_t)1 << 40)

// A byte with this value cannot be marked as unset. No pattern has it.
enum { RZ_UNINIT_KEY = 0x8b };

enum rz_uninit_flag {
  RZ_EXPOSED = 1,        // unchecked code may have written here
  RZ_EXPOSED_ONWARD = 2, // or anywhere from here to the end of the object
  // The other bits are set in an object's first granule. In a local's, they stand for its origin.
  RZ_STARTS = RZ_UNINIT_ANY_START,
};

RZ_INLINE uint8_t *rz_uninit_shadow(uintptr_t address) {
  return (uint8_t *)((address ^ RZ_UNINIT_FLIP) + RZ_UNINIT_SHADOW_OFFSET);
}

RZ_INLINE uintptr_t rz_uninit_address_of(uintptr_t shadow) {
  return (shadow - RZ_UNINIT_SHADOW_OFFSET) ^ RZ_UNINIT_FLIP;
}

RZ_INLINE uint8_t *rz_uninit_flags(uintptr_t address) {
  return (uint8_t *)(address / RZ_UNINIT_GRANULE + RZ_UNINIT_FLAGS_BASE);
}

// A pointer that libc is given may be wild.
RZ_INLINE bool rz_uninit_covers(uintptr_t begin, size_t size) {
  uintptr_t end = begin < RZ_HEAP_BASE ? RZ_UNINIT_LOW_END : RZ_ADDRESS_LIMIT;
  return begin < end && size <= end - begin;
}

RZ_INLINE uint64_t rz_word_at(const void *at) {
  uint64_t word;
  __builtin_memcpy_inline(&word, at, sizeof word);
  return word;
}

// How many of the first `limit` bytes at `begin` have a shadow of 0.
RZ_INLINE size_t rz_uninit_set_prefix(uintptr_t begin, size_t limit) {
  const uint8_t *shadow = rz_uninit_shadow(begin);
  size_t done = 0;
  while (done + 32 <= limit && !(rz_word_at(shadow + done) | rz_word_at(shadow + done + 8) |
                                 rz_word_at(shadow + done + 16) | rz_word_at(shadow + done + 24)))
    done += 32;
  for (; done < limit; done += sizeof(uint64_t)) {
    uint64_t word = rz_word_at(shadow + done);
    if (word)
      return rz_min(done + __builtin_ctzl(word) / 8, limit);
  }
  return limit;
}

void rz_uninit_shadow_init(void);

// Fill with a pattern of four bytes, and mark as unset.
void rz_uninit_fill(uintptr_t begin, size_t size, uint32_t pattern);

// For a new object: `first` for its first granule, and `rest` for the others.
void rz_uninit_reset_flags(uintptr_t begin, size_t size, uint8_t first, uint8_t rest);

void rz_uninit_clear(uintptr_t begin, size_t size);

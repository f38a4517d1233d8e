// Keeps tags in a shadow, for a processor that has no room for them.
//
// Each granule of 16 bytes has a cell: its tag and, above that, how many of its bytes are valid if
// not all are. instrument/tag/ knows these layouts.
//
// AArch64 ignores the top byte of a pointer, so the tag goes there. On x86-64 the heap is mapped 16
// times, and the tag says which mapping a pointer is into. Nothing else can have one.
//
// A pointer without a tag may access anything. So a tag that is left behind, as by longjmp, and
// code that was not rebuilt cause no false alarm.
#pragma once

#define RZ_LARGEST_TAGGED SIZE_MAX

#ifdef __aarch64__
typedef uint16_t rz_tag_cell;
enum { RZ_TAGS = 256, RZ_TAG_SHIFT = RZ_TAG_SHIFT_AARCH64 };
#define RZ_TAGGED_SPACE RZ_ADDRESS_LIMIT
RZ_INLINE bool rz_may_have_tag(uintptr_t pointer) { return pointer << 8 >> 8 < RZ_ADDRESS_LIMIT; }
#else
typedef uint8_t rz_tag_cell;
enum { RZ_TAGS = 16, RZ_TAG_SHIFT = RZ_TAG_SHIFT_X86_64 };
#define RZ_TAGGED_SPACE ((size_t)1 << RZ_TAG_SHIFT)
_Static_assert(RZ_TAG_SHIFT - RZ_TAG_GRANULE_BITS == 32, "checked code indexes cells by 32 bits");
_Static_assert(RZ_HEAP_SIZE == RZ_TAGGED_SPACE, "the heap needs an alias for each tag");
RZ_INLINE bool rz_may_have_tag(uintptr_t pointer) { return pointer - RZ_HEAP_BASE < RZ_HEAP_SPACE; }
#endif

RZ_INLINE rz_tag rz_tag_of(uintptr_t pointer) {
  return rz_may_have_tag(pointer) ? (pointer >> RZ_TAG_SHIFT) % RZ_TAGS : 0;
}

RZ_INLINE uintptr_t rz_untagged(uintptr_t pointer) {
  return pointer - ((uintptr_t)rz_tag_of(pointer) << RZ_TAG_SHIFT);
}

RZ_INLINE uintptr_t rz_with_tag(uintptr_t address, rz_tag tag) {
  return address | (uintptr_t)tag << RZ_TAG_SHIFT;
}

RZ_INLINE rz_tag_cell *rz_tag_cell_at(uintptr_t address) {
  return (rz_tag_cell *)RZ_TAG_CELLS_BASE + address % RZ_TAGGED_SPACE / RZ_TAG_GRANULE;
}

RZ_INLINE bool rz_can_read_tag(uintptr_t address) { return rz_may_have_tag(address); }
RZ_INLINE rz_tag rz_tag_at(uintptr_t address) { return *rz_tag_cell_at(address) % RZ_TAGS; }

void rz_tags_set(uintptr_t address, size_t size, rz_tag tag);

// Make tagged pointers usable, or fail with the reason.
void rz_tags_enable(void);

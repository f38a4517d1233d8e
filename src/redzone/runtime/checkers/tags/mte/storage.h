// Keeps tags where Arm's Memory Tagging Extension has room for them.
//
// The processor keeps a tag of four bits for each granule, and compares it at every access, libc's
// and the kernel's too.
#pragma once

// Tagging a page makes the kernel allocate it.
#define RZ_LARGEST_TAGGED (64 * RZ_MIB)

enum { RZ_TAGS = 16, RZ_TAG_SHIFT = RZ_TAG_SHIFT_AARCH64 };

RZ_INLINE rz_tag rz_tag_of(uintptr_t pointer) { return (pointer >> RZ_TAG_SHIFT) % RZ_TAGS; }
RZ_INLINE uintptr_t rz_untagged(uintptr_t pointer) { return pointer << 8 >> 8; }
RZ_INLINE uintptr_t rz_with_tag(uintptr_t address, rz_tag tag) {
  return address | (uintptr_t)tag << RZ_TAG_SHIFT;
}

#define RZ_MEMTAG ".arch_extension memtag\n"

bool rz_can_read_tag(uintptr_t address);

RZ_INLINE rz_tag rz_tag_at(uintptr_t address) {
  __asm__ volatile(RZ_MEMTAG "ldg %0, [%0]" : "+r"(address) : : "memory");
  return rz_tag_of(address);
}

RZ_INLINE void rz_tags_set(uintptr_t address, size_t size, rz_tag tag) {
  for (uintptr_t at = rz_with_tag(address, tag), end = at + size; at < end; at += RZ_TAG_GRANULE)
    __asm__ volatile(RZ_MEMTAG "stg %0, [%0]" : : "r"(at) : "memory");
}

// What checked code and <sanitizer/hwasan_interface.h> call.
#include "checkers/tags/storage.h"
#include "events.h"
#include "process/start.h"

// For an access that is too long to be tested inline.
RZ_EXPORT void __redzone_tag_range(uintptr_t pointer, size_t size, int is_write) {
  rz_on_access(NULL, pointer, size, is_write);
}

struct rz_tagged_global {
  uintptr_t pointer;
  size_t size;
};

RZ_EXPORT void __redzone_tag_globals(const struct rz_tagged_global *globals, size_t count) {
  for (const struct rz_tagged_global *each = globals; each < globals + count; each++)
    rz_tags_set(rz_untagged(each->pointer), each->size, rz_tag_of(each->pointer));
}

// On x86-64 these change only what is in the heap, and take the low four bits of the tag.
RZ_EXPORT void __hwasan_tag_memory(uintptr_t pointer, rz_tag tag, size_t size) {
  rz_ensure_ready();
  if (rz_may_have_tag(pointer) && rz_may_have_tag(pointer + size))
    rz_tags_set(rz_untagged(pointer), size, tag % RZ_TAGS);
}

RZ_EXPORT uintptr_t __hwasan_tag_pointer(uintptr_t pointer, rz_tag tag) {
  return rz_may_have_tag(pointer) ? rz_with_tag(rz_untagged(pointer), tag % RZ_TAGS) : pointer;
}

RZ_EXPORT rz_tag __hwasan_get_tag_from_pointer(uintptr_t pointer) { return rz_tag_of(pointer); }

RZ_EXPORT intptr_t __hwasan_test_shadow(uintptr_t pointer, size_t size) {
  size_t valid = rz_ask_valid_prefix(pointer, size);
  return valid < size ? (intptr_t)valid : -1;
}

// Blocks always have tags, and those that a jump leaves behind do no harm.
RZ_EXPORT void __hwasan_init(void) {}
RZ_EXPORT void __hwasan_enable_allocator_tagging(void) {}
RZ_EXPORT void __hwasan_handle_longjmp(void) {}
RZ_EXPORT void __hwasan_handle_vfork(void) {}

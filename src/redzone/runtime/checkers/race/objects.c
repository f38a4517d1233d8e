// What the program asks and says of its objects: where one lies, and the uses of those whose memory
// only an unchecked library touches.
#include "checkers/race/objects.h"
#include "base/real.h"

#include "base/index.h"
#include "findings/finding.h"
#include "findings/locate.h"
#include "heap/block.h"

RZ_EXPORT const char *__tsan_locate_address(uintptr_t address, char *name, size_t room,
                                            uintptr_t *begin, size_t *size) {
  return rz_locate(address, name, room, begin, size) ?: "invalid";
}

RZ_EXPORT size_t __tsan_get_alloc_stack(uintptr_t address, uintptr_t *pcs, size_t room, int *thread,
                                        uint64_t *tid) {
  struct rz_block block = rz_block_at(address);
  if (!block.state || *block.state != RZ_SLOT_LIVE)
    return 0;
  *thread = block.header->allocating_thread;
  *tid = rz_tid_of(*thread);
  struct rz_trace trace = rz_trace_get(block.header->allocated);
  for (size_t i = 0; i < trace.depth && i < room; i++)
    pcs[i] = trace.pcs[i];
  return rz_min(trace.depth, room);
}

// A tag is a lasting copy of its type's name.
RZ_EXPORT const char *__tsan_external_register_tag(const char *type) {
  size_t size = rz_strlen(type) + 1;
  return rz_memcpy(rz_private_memory(size), type, size);
}

// The words that TSan would put at the head of a report. Ours name the type.
RZ_EXPORT void __tsan_external_register_header(const char *tag, const char *header) {}

// For reports. A later object may take an entry.
static struct tagged_object {
  uintptr_t address;
  const char *tag;
} tagged_objects[1 << 10];

static struct tagged_object *entry_of_object(uintptr_t address) {
  return &tagged_objects[(rz_hash(0, address) >> 32) % RZ_COUNT(tagged_objects)];
}

RZ_EXPORT void __tsan_external_assign_tag(uintptr_t object, const char *tag) {
  struct tagged_object *entry = entry_of_object(object);
  if (entry->address != object || entry->tag != tag)
    *entry = (struct tagged_object){object, tag};
}

void rz_record_external_type(uintptr_t address) {
  struct tagged_object entry = *entry_of_object(address);
  if (entry.address == address && entry.tag)
    rz_record_text("object_type", entry.tag);
}

RZ_EXPORT void __tsan_external_read(uintptr_t object, uintptr_t caller, const char *tag) {
  __tsan_external_assign_tag(object, tag);
  rz_on_access(NULL, object, 1, false);
}

RZ_EXPORT void __tsan_external_write(uintptr_t object, uintptr_t caller, const char *tag) {
  __tsan_external_assign_tag(object, tag);
  rz_on_access(NULL, object, 1, true);
}

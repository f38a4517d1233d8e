// Tags locals for checked code: see instrument/tag/locals.py. `room` is where one lies.
//
// A fiber's stack may itself be an object with a tag. Its locals keep that one, since the program
// may abandon them and use the object for something else.
#include "checkers/tags/locals.h"

#include "checkers/tags/storage.h"
#include "checkers/tags/thread.h"
#include "heap/block.h"
#include "process/thread.h"

RZ_EXPORT uintptr_t __redzone_tag_choose(uintptr_t room) {
  static RZ_THREAD_LOCAL rz_tag latest; // so that the next call of a function has another
  if (rz_tag_of(room))
    return room;
  rz_tag tag = rz_random_tag();
  while (tag == latest)
    tag = rz_random_tag();
  latest = tag;
  return rz_with_tag(room, tag);
}

RZ_EXPORT void __redzone_tag_open(uintptr_t room, uintptr_t pointer, size_t size,
                                  const struct rz_local *local) {
  if (pointer == room)
    return;
  rz_tags_set(room, size, rz_tag_of(pointer));
  *(struct rz_local_label *)(room + rz_align_up(size, RZ_TAG_GRANULE)) =
      (struct rz_local_label){local, size};
}

RZ_EXPORT void __redzone_tag_reset(uintptr_t room, size_t size) {
  if (!rz_tag_of(room))
    rz_tags_set(room, rz_align_up(size, RZ_TAG_GRANULE), 0);
}

RZ_EXPORT void __redzone_tag_close(uintptr_t room, uintptr_t pointer, const struct rz_local *local,
                                   int has_returned) {
  __redzone_tag_reset(room, local->size);
  if (!rz_self || pointer == room)
    return;
  struct rz_tags_thread *self = rz_tags_thread(rz_self);
  self->ended[self->ended_count++ % RZ_ENDED_LOCALS] =
      (struct rz_ended_local){pointer, local->size, local, has_returned};
}

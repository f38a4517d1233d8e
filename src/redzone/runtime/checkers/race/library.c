// The accesses that libc makes for the program, or for the C++ library on its behalf.
#include "checkers/race/access.h"
#include "checkers/race/modules.h"

// Where checked code stood at its latest call of the C++ library. See instrument/race/calls.py.
RZ_EXPORT RZ_THREAD_LOCAL struct bookmark {
  const struct rz_frame_link *frame;
  const uintptr_t *sp;
} __redzone_bookmark;

RZ_ALWAYS_INLINE bool race_answer_can_skip_access(uintptr_t begin, size_t size) { return false; }

RZ_NOINLINE void race_on_access(const char *via, uintptr_t begin, size_t size, bool is_write) {
  RZ_WITH_STATE (self) {
    const struct rz_frame_link *frame = __builtin_frame_address(0);
    while (rz_is_runtime_code(frame->pc) && frame->caller > frame)
      frame = frame->caller;
    struct rz_access access = {{begin, begin + size}, is_write, {.via = via}, .frame = frame};
    struct bookmark mark = __redzone_bookmark;
    struct rz_frame_link of_library;
    if (rz_range_has(rz_cxx_library, frame->pc) && (const void *)mark.sp > (const void *)frame &&
        rz_range_has(rz_race_owner(self)->stack, (uintptr_t)mark.sp)) {
      of_library = (struct rz_frame_link){mark.frame, mark.sp[-1]};
      access.site.pc = frame->pc;
      access.frame = &of_library;
    }
    rz_access_record(self, &access);
  }
}

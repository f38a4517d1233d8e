// What D's collector, and checked D code, need of the mode. See collector.d and instrument/d.py.
#include "core/mode.h"
#include "core/real.h"
#include "core/trace.h"
#include "d/blocks.h"

#include <stdlib.h>

#if RZ_MODE_HAS_HEAP
#include "heap/allocate.h"
#endif
#if RZ_MODE_HAS_RED_ZONES
#include "address/frames.h"
#include "findings/exit.h"
#endif
#if RZ_MODE_FINDS_RACES
#include "race/racer.h"
#endif

enum { GC_ALIGNMENT = 16 };

// druntime keeps no frame pointers. So checked code says where it stands before it asks for a
// block, or frees one, and the trace starts from there.
static RZ_THREAD_LOCAL struct rz_frame_link gc_caller;

RZ_EXPORT void __redzone_gc_called(void) {
  gc_caller = *(const struct rz_frame_link *)__builtin_frame_address(0);
}

RZ_INLINE struct rz_frame_link take_gc_caller(void) {
  struct rz_frame_link caller = gc_caller;
  gc_caller.pc = 0;
  return caller.pc ? caller : *(const struct rz_frame_link *)__builtin_frame_address(0);
}

// Around each call of the program's that may allocate, free or collect.
RZ_EXPORT void __redzone_gc_enter(const char *name) {
  (void)name;
  RZ_MODE_ON_BLOCKING(name);
  RZ_MODE_EXCUSE_BLOCKING(true);
}

RZ_EXPORT void __redzone_gc_leave(void) { RZ_MODE_EXCUSE_BLOCKING(false); }

RZ_EXPORT void *__redzone_gc_allocate(size_t size, size_t alignment, bool zeroed) {
#if RZ_MODE_HAS_HEAP
  struct rz_frame_link caller = take_gc_caller();
  return rz_allocate((struct rz_request){
      "GC.malloc", &caller, size, alignment > GC_ALIGNMENT ? alignment : 0, .zeroed = zeroed});
#else
  void *block = NULL;
  if (posix_memalign(&block, rz_max(alignment, GC_ALIGNMENT), size))
    return NULL;
  return zeroed ? rz_memset(block, 0, size) : block;
#endif
}

RZ_EXPORT void __redzone_gc_free(void *block, bool is_garbage) {
#if RZ_MODE_HAS_HEAP
  struct rz_frame_link caller =
      is_garbage ? *(const struct rz_frame_link *)__builtin_frame_address(0) : take_gc_caller();
  rz_free(block, (struct rz_request){.via = "GC.free", .frame = &caller});
#else
  (void)is_garbage;
  free(block);
#endif
}

RZ_EXPORT void __redzone_gc_mark_stack(uintptr_t begin, uintptr_t end) {
  __redzone_gc_mark(begin, end);
#if RZ_MODE_HAS_RED_ZONES
  rz_frames_of_stack((struct rz_range){begin, end}, __redzone_gc_mark);
#endif
}

// A pause and the freeing of garbage are none of the program's doing: they order nothing, so a race
// is found whenever a collection happens to run.
RZ_EXPORT void __redzone_gc_hide(bool is_hidden) {
  (void)is_hidden;
  RZ_ORDERING(is_hidden ? rz_become_busy() : rz_become_idle());
}

// But a finalizer does come after every use of its object.
RZ_EXPORT void __redzone_gc_finalizing(void) {
  RZ_ORDERING(RZ_AS_RACER (self) rz_acquire_everything(self));
}

// druntime copies slices for the program, and what it asks of libc is not looked at for races.
RZ_EXPORT void __redzone_slice_copy(uintptr_t to, size_t to_length, uintptr_t from,
                                    size_t from_length, size_t element_size) {
  (void)to, (void)from, (void)element_size;
  if (to_length != from_length)
    return;
  RZ_ORDERING(rz_mode_check("memcpy", from, from_length * element_size, false));
  RZ_ORDERING(rz_mode_check("memcpy", to, to_length * element_size, true));
}

// After a call of exit, druntime's destructor drops its tables without freeing them.
RZ_EXPORT void __redzone_d_started(void) {
#if RZ_MODE_HAS_RED_ZONES
  on_exit(rz_exit_check_leaks, NULL);
#endif
}

RZ_EXPORT void __redzone_switching_fibers(void) {
#if RZ_MODE_HAS_RED_ZONES
  rz_frames_switch_stacks();
#endif
}

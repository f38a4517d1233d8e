// What D's collector, and checked D code, need of the mode. See collector.d and instrument/d.py.
#include "base/real.h"
#include "d/blocks.h"
#include "events.h"
#include "findings/exit.h"
#include "process/thread.h"
#include "process/trace.h"

#include <stdlib.h>

#if RZ_WITH_HEAP
#include "heap/allocate.h"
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
  rz_on_blocking_call(name);
  rz_on_blocking_excused(true);
}

RZ_EXPORT void __redzone_gc_leave(void) { rz_on_blocking_excused(false); }

RZ_EXPORT void *__redzone_gc_allocate(size_t size, size_t alignment, bool zeroed) {
#if RZ_WITH_HEAP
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
#if RZ_WITH_HEAP
  struct rz_frame_link caller =
      is_garbage ? *(const struct rz_frame_link *)__builtin_frame_address(0) : take_gc_caller();
  rz_free(block, (struct rz_request){.via = "GC.free", .frame = &caller});
#else
  free(block);
#endif
}

RZ_EXPORT void __redzone_gc_mark_stack(uintptr_t begin, uintptr_t end) {
  __redzone_gc_mark(begin, end);
  rz_on_stack_marked((struct rz_range){begin, end}, __redzone_gc_mark);
}

// A pause and the freeing of garbage are none of the program's doing: they order nothing, so a race
// is found whenever a collection happens to run.
RZ_EXPORT void __redzone_gc_hide(bool is_hidden) { rz_on_hidden_work(is_hidden); }

// But a finalizer does come after every use of its object.
RZ_EXPORT void __redzone_gc_finalizing(void) { rz_on_acquire_all(); }

// druntime copies slices for the program, and what it asks of libc is not looked at for races.
RZ_EXPORT void __redzone_slice_copy(uintptr_t to, size_t to_length, uintptr_t from,
                                    size_t from_length, size_t element_size) {
  if (to_length != from_length || !RZ_IS_HEARD(rz_on_release))
    return;
  rz_on_access("memcpy", from, from_length * element_size, false);
  rz_on_access("memcpy", to, to_length * element_size, true);
}

// After a call of exit, druntime's destructor drops its tables without freeing them.
RZ_EXPORT void __redzone_d_started(void) {
#if RZ_WITH_LIBC
  on_exit(rz_announce_exiting, NULL);
#endif
}

RZ_EXPORT void __redzone_switching_fibers(void) {
#if RZ_WITH_LIBC
  rz_thread_switch_stacks();
#endif
}

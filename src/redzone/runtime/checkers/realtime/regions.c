#include "checkers/realtime/regions.h"

#include "libc/effects/blocking.h"
#include "process/thread.h"

#include <unwind.h>

// A larger frame off the thread's stack is taken for a link between two stacks.
#define LARGEST_FIBER_FRAME RZ_MIB

struct region_search {
  uintptr_t sp, pc; // of the frame that the unwinder has reached
  size_t missing;
  const struct rz_region *outermost;
};

static bool is_on_own_stack(uintptr_t address) {
  return rz_self && rz_range_has(rz_self->stack, address);
}

// A frame may hold a fiber's whole stack, so `is_one_frame` takes only the frame's own records.
static void search_range(struct region_search *search, struct rz_range range, bool is_one_frame) {
  for (uintptr_t at = range.begin; at + sizeof(struct rz_region) <= range.end; at += sizeof at) {
    const struct rz_region *region = (const struct rz_region *)at;
    if (region->seal != at + RZ_REGION_SEAL ||
        (is_one_frame && region->return_address_at != range.end - sizeof at))
      continue;
    search->missing -= search->missing > 0;
    if (!search->outermost || region->depth < search->outermost->depth)
      search->outermost = region;
  }
}

static _Unwind_Reason_Code search_frame(struct _Unwind_Context *context, void *argument) {
  struct region_search *search = argument;
  struct rz_range frame = {search->sp, _Unwind_GetCFA(context)};
  int is_past_signal = 0;
  search->sp = frame.end;
  search->pc = _Unwind_GetIPInfo(context, &is_past_signal);
  bool is_one_stack = frame.end - frame.begin <= LARGEST_FIBER_FRAME ||
                      (is_on_own_stack(frame.begin) && is_on_own_stack(frame.end));
  if (is_one_stack && !is_past_signal)
    search_range(search, frame, true);
  return search->missing ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// The return address of a fiber's first function can be anything, so the unwinder may fault.
static void search_frames(void *search) { _Unwind_Backtrace(search_frame, search); }
static void collect_frames(void *pcs) { rz_trace_unwind(pcs); }

struct rz_trace rz_region_trace(uintptr_t pcs[RZ_TRACE_LIMIT]) {
  rz_survive_faults(collect_frames, pcs);
  size_t depth = 0;
  while (depth < RZ_TRACE_LIMIT && pcs[depth])
    depth++;
  return (struct rz_trace){pcs, depth};
}

const char *rz_region_name(void) {
  struct region_search search = {.missing = __redzone_nonblocking};
  rz_survive_faults(search_frames, &search);
  // Code that has no unwind information ends the walk early.
  if (!search.outermost && search.pc && is_on_own_stack(search.sp))
    search_range(&search, (struct rz_range){search.sp, rz_self->stack.end}, false);
  return search.outermost ? search.outermost->name : NULL;
}

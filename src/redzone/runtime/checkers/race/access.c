// The accesses of checked code that its inline test has not found in the filter.
#include "base/entry_x86_64.h"
#include "checkers/race/granule.h"

RZ_INLINE struct rz_access inline_access(uintptr_t address, uint32_t how,
                                         const struct rz_frame_link *frame, rz_trace_id *callers) {
  unsigned kind = RZ_CELL_PLAIN | (how & 1) * RZ_CELL_WRITE;
  return (struct rz_access){{address, address + how / 2},
                            kind,
                            {.pc = frame->pc, .size = how / 2},
                            .frame = frame->caller,
                            .callers = callers};
}

static RZ_PRESERVE_ALL void record_long(rz_thread_state *self, uintptr_t address, uint32_t how,
                                        const struct rz_frame_link *frame, rz_trace_id *callers) {
  struct rz_access access = inline_access(address, how, frame, callers);
  rz_access_record(self, &access);
}

// The inline test has failed, so the filter is not asked again.
RZ_INLINE void record_short(rz_thread_state *self, struct rz_access access) {
  rz_cell probe = rz_stamp_of(self) | access.kind;
  uintptr_t granule = rz_align_down(access.range.begin, RZ_GRANULE);
  uint32_t bytes = ((1U << access.site.size) - 1) << access.range.begin % RZ_GRANULE;
#pragma nounroll
  for (; bytes; bytes >>= RZ_GRANULE, granule += RZ_GRANULE)
    rz_filter_set(self->filter, granule,
                  rz_granule_record(self, &access, granule, probe | (uint8_t)bytes));
}

// `how` is the size, shifted left once, and whether it is a write.
__attribute__((used)) static RZ_PRESERVE_ALL bool access_missed(uintptr_t address, uint32_t how,
                                                                const struct rz_frame_link *frame,
                                                                rz_trace_id *callers) {
  rz_thread_state *self = rz_own_state;
  if (RZ_UNLIKELY(!self || rz_in_runtime))
    return !rz_in_runtime;
  rz_set_in_runtime();
  if (RZ_LIKELY(how / 2 <= 2 * RZ_GRANULE && !rz_ignore_depth && address < RZ_ADDRESS_LIMIT))
    record_short(self, inline_access(address, how, frame, callers));
  else
    record_long(self, address, how, frame, callers);
  if (RZ_UNLIKELY(self->race_count))
    return true;
  rz_clear_in_runtime();
  return false;
}

__attribute__((used)) static void finish_access(uintptr_t address, uint32_t how,
                                                const struct rz_frame_link *frame) {
  if (rz_in_runtime) {
    rz_leave(rz_own_state);
    return;
  }
  RZ_WITH_STATE (self)
    record_long(self, address, how, frame, NULL);
}

RZ_ACCESS_ENTRY(__redzone_race_access, access_missed, finish_access)

// For what a loop is about to access, in steps like `how`.
RZ_EXPORT void __redzone_race_range(uintptr_t begin, size_t size, uint32_t how,
                                    rz_trace_id *callers) {
  RZ_WITH_STATE (self) {
    struct rz_access access = inline_access(begin, how, __builtin_frame_address(0), callers);
    access.range.end = begin + size;
    rz_access_record(self, &access);
  }
}

// The rest of <sanitizer/*.h> that programs call when they see __has_feature(address_sanitizer).
#include "checkers/address/frames.h"
#include "findings/finding.h"

RZ_EXPORT void __asan_handle_no_return(void) { rz_thread_abandon_frames(); }

// Frames off the stack belong to no fiber, so a switch has nothing to save. The bounds of the
// stack being left are reported back, since the program needs them to return to it.
static RZ_THREAD_LOCAL struct rz_range current_fiber, previous_fiber;

RZ_EXPORT void __sanitizer_start_switch_fiber(void **saved, uintptr_t begin, size_t size) {
  struct rz_thread *thread = rz_thread_current();
  if (saved)
    *saved = NULL;
  if (!thread)
    return;
  rz_thread_switch_stacks();
  previous_fiber = current_fiber.end ? current_fiber : thread->stack;
  current_fiber = (struct rz_range){begin, begin + size};
}

RZ_EXPORT void __sanitizer_finish_switch_fiber(void *saved, uintptr_t *begin, size_t *size) {
  (void)saved;
  if (begin)
    *begin = previous_fiber.begin;
  if (size)
    *size = previous_fiber.end - previous_fiber.begin;
}

// A collector that scans stacks asks which of their words stand for frames elsewhere.
RZ_EXPORT void *__asan_get_current_fake_stack(void) {
  struct rz_thread *thread = rz_thread_current();
  bool has_one =
      thread && (rz_options.detect_stack_use_after_return || rz_address_thread(thread)->rings);
  return has_one ? thread : NULL;
}

RZ_EXPORT void *__asan_addr_is_in_fake_stack(struct rz_thread *thread, uintptr_t address,
                                             uintptr_t *begin, uintptr_t *end) {
  struct rz_range slot = thread ? rz_frames_slot_at(thread, address) : (struct rz_range){0, 0};
  struct rz_frame *room = slot.begin ? ((struct rz_frame *)slot.begin)->room : NULL;
  if (room && begin)
    *begin = slot.begin + sizeof *room;
  if (room && end)
    *end = slot.end;
  return room;
}

RZ_EXPORT void __asan_set_death_callback(void (*callback)(void)) { rz_death_callback = callback; }

// The rest of <sanitizer/*.h> that programs call when they see __has_feature(address_sanitizer).
#include "address/frames.h"
#include "findings/exit.h"
#include "findings/finding.h"
#include "heap/allocate.h"
#include "heap/leaks.h"

RZ_EXPORT void __asan_handle_no_return(void) { rz_mode_abandon_frames(); }

// Frames off the stack belong to no fiber, so a switch has nothing to save. The bounds of the
// stack being left are reported back, since the program needs them to return to it.
static RZ_THREAD_LOCAL struct rz_range current_fiber, previous_fiber;

RZ_EXPORT void __sanitizer_start_switch_fiber(void **saved, uintptr_t begin, size_t size) {
  struct rz_thread *thread = rz_thread_current();
  if (saved)
    *saved = NULL;
  if (!thread)
    return;
  rz_frames_switch_stacks();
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
RZ_EXPORT void *__asan_get_current_fake_stack(void) { return rz_thread_current(); }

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

RZ_EXPORT void __lsan_ignore_object(uintptr_t address) {
  struct rz_block block = rz_block_at(address);
  if (block.state && *block.state == RZ_SLOT_LIVE)
    block.header->is_root = true;
}

RZ_EXPORT void __lsan_disable(void) {
  struct rz_thread *thread = rz_thread_current();
  if (thread)
    thread->leak_checks_disabled++;
}

RZ_EXPORT void __lsan_enable(void) {
  if (rz_self && rz_self->leak_checks_disabled)
    rz_self->leak_checks_disabled--;
}

// Every mapping of the program's is a root already.
RZ_EXPORT void __lsan_register_root_region(const void *begin, size_t size) {
  (void)begin, (void)size;
}
RZ_EXPORT void __lsan_unregister_root_region(const void *begin, size_t size) {
  (void)begin, (void)size;
}

RZ_EXPORT int __lsan_do_recoverable_leak_check(void) {
  struct rz_stack_top top;
  rz_stack_top_save(&top);
  return rz_leaks_report(&top, false);
}

// In place of the check at exit.
RZ_EXPORT void __lsan_do_leak_check(void) {
  struct rz_stack_top top;
  rz_stack_top_save(&top);
  rz_exit_if_leaking(&top);
}

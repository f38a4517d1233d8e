// The functions of <sanitizer/msan_interface.h>.
#include "base/real.h"
#include "checkers/uninit/evidence.h"
#include "checkers/uninit/report.h"
#include "findings/finding.h"
#include "findings/output.h"
#include "process/thread.h"

#include <unistd.h>

RZ_EXPORT void __msan_unpoison(uintptr_t begin, size_t size) { rz_on_bytes_set(begin, size); }

RZ_EXPORT void __msan_unpoison_string(const char *text) {
  rz_on_bytes_set((uintptr_t)text, rz_strlen(text) + 1);
}

// A program may take the poison off again and count on the contents, so they stay as they are.
RZ_EXPORT void __msan_poison(uintptr_t begin, size_t size) {
  if (!size || !rz_uninit_covers(begin, size))
    return;
  uint8_t *shadow = rz_uninit_shadow(begin);
  for (size_t i = 0; i < size; i++)
    shadow[i] = ((const uint8_t *)begin)[i] ^ RZ_UNINIT_KEY;
  // What a library did with it before no longer matters.
  rz_uninit_reset_flags(begin, size, *rz_uninit_flags(begin) & RZ_STARTS ?: RZ_STARTS, 0);
}

// A block from the program's own allocator, whose contents it has given up.
RZ_EXPORT void __msan_allocated_memory(uintptr_t begin, size_t size) {
  struct rz_thread *thread = rz_thread_current();
  if (thread && rz_uninit_covers(begin, size))
    rz_uninit_fill(begin, size,
                   rz_pattern_of_heap(rz_thread_trace(thread, __builtin_frame_address(0))));
}

RZ_EXPORT void __msan_copy_shadow(uintptr_t to, uintptr_t from, size_t size) {
  rz_on_bytes_copied(to, from, size);
}

RZ_EXPORT void __msan_check_mem_is_initialized(uintptr_t begin, size_t size) {
  rz_uninit_check_bytes("__msan_check_mem_is_initialized", begin, size);
}

// The offset of the first unset byte, or -1.
RZ_EXPORT intptr_t __msan_test_shadow(uintptr_t begin, size_t size) {
  if (!rz_ask_may_be_unset(begin, size))
    return -1;
  rz_uninit_mend(begin, size);
  size_t set = rz_uninit_set_prefix(begin, size);
  return set < size ? (intptr_t)set : -1;
}

RZ_EXPORT void __msan_print_shadow(uintptr_t begin, size_t size) {
  if (!size || !rz_uninit_covers(begin, size))
    return;
  rz_uninit_mend(begin, size);
  RZ_INQUIRY;
  rz_output_begin(STDERR_FILENO, false);
  for (size_t i = 0; i < size; i++)
    rz_output("%s%s", *rz_uninit_shadow(begin + i) ? "ff" : "00",
              i % 16 == 15 || i + 1 == size ? "\n" : " ");
  rz_output_flush();
}

RZ_EXPORT void __msan_dump_shadow(uintptr_t begin, size_t size) {
  __msan_print_shadow(begin, size);
}

RZ_EXPORT void __msan_scoped_disable_interceptor_checks(void) { rz_uninit_pauses++; }

RZ_EXPORT void __msan_scoped_enable_interceptor_checks(void) {
  rz_uninit_pauses -= rz_uninit_pauses != 0;
}

RZ_EXPORT void __msan_set_keep_going(int goes_on) { rz_options.halt_on_error = !goes_on; }
RZ_EXPORT void __msan_set_death_callback(void (*callback)(void)) { rz_death_callback = callback; }
RZ_EXPORT int __msan_get_track_origins(void) { return 0; }

// No mask outlasts its call, and no frame needs to know its stack, so these have nothing to do.
RZ_EXPORT void __msan_unpoison_param(size_t count) {}
RZ_EXPORT void __msan_start_switch_fiber(const void *bottom, size_t size) {}
RZ_EXPORT void __msan_finish_switch_fiber(const void **old_bottom, size_t *old_size) {
  if (old_bottom)
    *old_bottom = rz_self ? (const void *)rz_self->stack.begin : NULL;
  if (old_size)
    *old_size = rz_self ? rz_self->stack.end - rz_self->stack.begin : 0;
}

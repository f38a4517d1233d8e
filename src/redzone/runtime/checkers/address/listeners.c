// The address checker's part in the life of the process and its threads.
#include "base/options.h"
#include "checkers/address/frames.h"
#include "checkers/address/globals.h"

void address_on_prepare(void) { rz_shadow_init(); }
void address_on_default_options(void) {
  RZ_TAKE_DEFAULT_OPTIONS(asan);
  RZ_TAKE_DEFAULT_SUPPRESSIONS(asan);
}

void address_on_option_variables(char **environment) {
  rz_options_parse_variable(environment, "ASAN_OPTIONS");
}

void address_on_thread_begin(struct rz_thread *thread) { rz_globals_thread_begin(thread); }

void address_on_thread_end(struct rz_thread *thread) {
  rz_frames_thread_end(thread);
  rz_globals_thread_end(thread);
  // libc reuses or unmaps the stack without telling us.
  if (thread->stack_is_libcs && RZ_LOAD(rz_has_poisoned_outside_heap))
    rz_shadow_clear(thread->stack.begin, thread->stack.end - thread->stack.begin);
}

void address_on_fork_lock(void) { rz_lock(&rz_globals_lock); }
void address_on_fork_unlock(void) { rz_unlock(&rz_globals_lock); }

void address_on_scan_thread(struct rz_thread *thread, struct rz_scanner *scanner) {
  rz_frames_scan(thread, scanner);
}

void address_on_memory_reset(struct rz_range range) {
  struct rz_range shadow = rz_shadow_range();
  if (range.end <= shadow.begin || range.begin >= shadow.end)
    rz_shadow_clear(range.begin, range.end - range.begin);
}

uintptr_t address_answer_checked_address(uintptr_t address) {
  uintptr_t checked = (address - RZ_SHADOW_OFFSET) * RZ_GRANULE;
  bool is_shadow_read =
      rz_range_has(rz_shadow_range(), address) || address >= RZ_ADDRESS_LIMIT / RZ_GRANULE;
  return is_shadow_read && !rz_has_shadow(checked) && !rz_has_shadow(address) ? checked : address;
}

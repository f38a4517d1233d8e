// When leaks are looked for: at exit, and as the program asks by <sanitizer/lsan_interface.h>.
#include "base/options.h"
#include "checkers/leaks/search.h"
#include "findings/exit.h"
#include "findings/finding.h"
#include "heap/block.h"

void leaks_on_default_options(void) {
  RZ_TAKE_DEFAULT_OPTIONS(lsan);
  RZ_TAKE_DEFAULT_SUPPRESSIONS(lsan);
}

void leaks_on_option_variables(char **environment) {
  rz_options_parse_variable(environment, "LSAN_OPTIONS");
}

static RZ_NOINLINE void fail_if_leaking(const struct rz_stack_top *top, bool is_exiting) {
  static atomic_flag was_checked;
  if (!atomic_flag_test_and_set(&was_checked) && rz_leaks_report(top, is_exiting))
    rz_exit_as_failed();
}

void leaks_on_exiting(const struct rz_stack_top *top) {
  if (rz_options.leak_check_at_exit)
    fail_if_leaking(top, true);
}

// For a bad free, where no other checker knows more.
bool leaks_answer_describes(uintptr_t address) {
  struct rz_block block = rz_block_at(address);
  if (block.state)
    rz_block_record(block);
  return block.state;
}

RZ_EXPORT void __lsan_ignore_object(uintptr_t address) {
  struct rz_block block = rz_block_at(rz_ask_address_of(address));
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
  else if (rz_self && rz_options.detect_leaks)
    rz_report_misuse("Unmatched call to __lsan_enable, with no __lsan_disable before it");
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
  fail_if_leaking(&top, false);
}

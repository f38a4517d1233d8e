// What the options of mode `race` waive, and what the other checkers of that mode ask of this one.
#include "checkers/race/ignoring.h"
#include "checkers/race/modules.h"
#include "checkers/race/thread_state.h"
#include "findings/finding.h"

static bool either_side_has(const struct rz_field *record, const char *key) {
  const struct rz_field *previous = rz_field(record, "previous");
  return previous && (rz_field(record, key) || rz_field(previous, key));
}

bool race_answer_is_waived(const struct rz_field *record) {
  return (!rz_options.report_bugs && !rz_field(record, "check") && !rz_field(record, "signal")) ||
         (!rz_options.report_atomic_races && either_side_has(record, "atomic")) ||
         (rz_options.ignore_interceptors_accesses && either_side_has(record, "via"));
}

RZ_ALWAYS_INLINE bool race_answer_needs_order(void) { return !rz_is_single_threaded(); }

bool race_answer_is_in_hidden_work(void) { return rz_in_runtime; }

bool race_answer_is_unchecked_library(uintptr_t pc) {
  return !rz_is_checked_code(pc) && !rz_range_has(rz_cxx_library, pc);
}

void race_on_exiting(const struct rz_stack_top *top) {
  rz_check_ignoring_ended();
  if (rz_options.atexit_sleep_ms && rz_has_other_threads())
    rz_sleep_ms(rz_options.atexit_sleep_ms);
  rz_options.atexit_sleep_ms = 0; // this may come twice
}

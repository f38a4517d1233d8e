// The life of a finding: record it, judge it, have it explained, then stop the program or go on.
//
//   if (rz_finding_begin("double-free")) {
//     rz_record_address("address", address);
//     rz_finding_end();
//   }
#pragma once

#include "base/options.h"
#include "findings/record.h"

extern struct rz_lock rz_finding_lock;
extern RZ_THREAD_LOCAL bool rz_is_reporting;

// Called before a finding ends the program.
extern void (*rz_death_callback)(void);

// Start a record, with this thread and its stack. False if there is nothing to add: the program
// goes on after errors, and this one was already reported here.
bool rz_finding_begin(const char *kind);

// The same, for a stack that the caller has unwound. `detail` tells findings at one place apart.
bool rz_finding_begin_at(const char *kind, struct rz_trace stack, uintptr_t detail);

// The same, for a caller that knows which findings are new.
void rz_finding_begin_anyway(const char *kind, struct rz_trace stack);

// Returns only if halt_on_error is off, or the finding is suppressed, and says whether it is.
bool rz_finding_end(void);

// The same, where another option decides. abort_on_error and exitcode choose how to halt, if set.
enum rz_ending { RZ_GO_ON, RZ_EXIT, RZ_ABORT };
bool rz_finding_end_as(enum rz_ending ending);

// In place of rz_finding_end, for what has turned out to be no finding.
void rz_finding_cancel(void);

// For a finding after which the program cannot go on.
_Noreturn void rz_finding_end_fatally(void);

// The program has broken the contract of a function in <sanitizer/*.h>.
void rz_report_misuse(const char *message);

// Print the caller's stack, which is no finding.
void rz_stack_print(void);

// For the rest of the block, a function that answers the program may use symbols, the output and a
// record of its own, which is open and is never shown. A hook may call it in the middle of a
// finding.
#define RZ_INQUIRY \
  const struct rz_inquiry inquiry __attribute__((cleanup(rz_inquiry_end), unused)) = \
      rz_inquiry_begin()
struct rz_inquiry {
  bool is_nested;
};
struct rz_inquiry rz_inquiry_begin(void);
void rz_inquiry_end(const struct rz_inquiry *inquiry);

// Run the statement that follows with the thread's signals put off, and unseen by other checkers.
// It is left out if the thread is already at such work, or is reporting.
#define RZ_UNDISTURBED \
  for (bool is_due = \
           !rz_is_reporting && !rz_ask_is_in_hidden_work() && (rz_on_hidden_work(true), true); \
       is_due; rz_on_hidden_work(false), is_due = false)

// Whether the program went on after a finding, and must not exit with 0.
bool rz_findings_fail_program(void);

// The program is about to end, so print the findings that were held until then, and their count.
void rz_findings_flush(void);

RZ_INLINE int rz_failure_status(void) {
  return rz_options.exitcode == RZ_UNSET ? RZ_CONFIG_STATUS : rz_options.exitcode;
}

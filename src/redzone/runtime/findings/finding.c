// Takes a finding from its first field to the verdict, and ends the program if that is due.
#include "findings/finding.h"

#include "base/index.h"
#include "base/options.h"
#include "findings/crashes.h"
#include "findings/debugging.h"
#include "findings/exit.h"
#include "findings/handover.h"
#include "findings/hooks.h"
#include "findings/images.h"
#include "findings/reporter.h"
#include "findings/reporter_process.h"
#include "findings/suppressions.h"
#include "findings/symbols.h"
#include "findings/tests.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

struct rz_lock rz_finding_lock;
void (*rz_death_callback)(void);

RZ_THREAD_LOCAL bool rz_is_reporting;
static const char *current_kind;
static int errno_before_finding;
static long pid_with_findings; // a child of fork has none of its parent's

void findings_on_start(char **environment) {
  rz_debugging_init();
  rz_images_keep();
  rz_suppressions_init(environment);
  rz_reporter_init(environment);
  pthread_atfork(NULL, NULL, rz_reporter_process_disown);
  rz_crashes_init();
  rz_exit_init();
}

void findings_on_fork_lock(void) { rz_lock(&rz_finding_lock); }
void findings_on_fork_unlock(void) { rz_unlock(&rz_finding_lock); }

static bool has_findings(void) { return pid_with_findings == RZ_SYSCALL(getpid); }
bool rz_findings_fail_program(void) { return has_findings() && !rz_options.keeps_status; }

static void flush_held(void) {
  // For a count, this also waits for a report that another thread is making.
  if (!(rz_ask_counts_findings() || rz_handover_is_holding()) || rz_is_reporting)
    return;
  rz_lock(&rz_finding_lock);
  if (rz_handover_is_holding() || (rz_ask_counts_findings() && has_findings()))
    rz_reporter_explain(true);
  rz_unlock(&rz_finding_lock);
}

void rz_findings_flush(void) {
  flush_held();
  rz_suppressions_print_used();
  rz_on_ending();
}

static _Noreturn void halt(bool aborts_by_default) {
  rz_on_ending();
  void (*callback)(void) = rz_death_callback;
  rz_death_callback = NULL; // it may have a bug of its own
  if (callback)
    callback();
  rz_sleep_for_debugger(rz_options.sleep_before_dying, "before dying");
  bool aborts = rz_options.abort_on_error == RZ_UNSET
                    ? aborts_by_default && rz_options.exitcode == RZ_UNSET
                    : rz_options.abort_on_error;
  if (aborts) {
    // A handler would report this as a second error, as ours and libFuzzer's do.
    if (rz_options.handle_abort || callback)
      (void)signal(SIGABRT, SIG_DFL);
    abort();
  }
  rz_exit(rz_failure_status());
}

static bool repeats_inner_frame(struct rz_trace stack, size_t index) {
  for (size_t i = 0; i < index; i++)
    if (stack.pcs[i] == stack.pcs[index])
      return true;
  return false;
}

// A finding is known by its kind and its innermost frames: enough of them to get past a library's.
// They count once and in any order, or a recursion would make no end of findings.
static bool is_new_finding(const char *kind, struct rz_trace stack, uintptr_t detail) {
  enum { FRAMES = 16, ENTRIES = 1 << 16 };
  static uint64_t *seen;
  if (!seen)
    seen = rz_private_memory(ENTRIES * sizeof *seen);
  uint64_t hash = rz_hash_finish(rz_hash((uintptr_t)kind + rz_test.number, detail));
  for (size_t i = 0, taken = 0; i < stack.depth && taken < FRAMES; i++)
    if (!rz_is_runtime_code(stack.pcs[i]) && !repeats_inner_frame(stack, i)) {
      uint64_t mixed = (stack.pcs[i] + !taken++) * 0x9e3779b97f4a7c15; // the first stands apart
      hash += (mixed ^ mixed >> 29) * 0x9e3779b97f4a7c15;
    }
  uint64_t *entry = &seen[(hash >> 32) % ENTRIES];
  bool is_new = *entry != hash;
  *entry = hash;
  return is_new;
}

static void lock_findings(const char *kind) {
  if (rz_is_reporting) {
    RZ_SAY("a second error, ", kind, ", came while reporting ", current_kind, ".");
    halt(true);
  }
  rz_lock(&rz_finding_lock);
}

static void open_finding(const char *kind, struct rz_trace stack) {
  rz_is_reporting = true;
  current_kind = kind;
  errno_before_finding = errno;
  rz_record_begin(kind);
  if (rz_self)
    rz_record_thread("thread", rz_self->id);
  rz_record_trace("stack", stack);
}

void rz_finding_begin_anyway(const char *kind, struct rz_trace stack) {
  lock_findings(kind);
  open_finding(kind, stack);
}

bool rz_finding_begin_at(const char *kind, struct rz_trace stack, uintptr_t detail) {
  lock_findings(kind);
  if (!is_new_finding(kind, stack, detail) && !rz_options.halt_on_error &&
      rz_options.suppress_equal_pcs) {
    rz_unlock(&rz_finding_lock);
    return false;
  }
  open_finding(kind, stack);
  return true;
}

bool rz_finding_begin(const char *kind) {
  uintptr_t pcs[RZ_TRACE_LIMIT];
  return rz_finding_begin_at(kind, rz_trace_unwind(pcs), 0);
}

static void flush_and_abort(int number) {
  rz_findings_flush();
  (void)raise(number);
}

// A failed assertion must not take the held findings with it.
static void flush_at_abort(void) {
  struct sigaction action = {.sa_handler = flush_and_abort, .sa_flags = (int)SA_RESETHAND};
  struct sigaction current;
  if (sigaction(SIGABRT, NULL, &current) == 0 && current.sa_handler == SIG_DFL)
    sigaction(SIGABRT, &action, NULL);
}

// Places for breakpoints, before and after each report. A program may define the first itself.
RZ_EXPORT __attribute__((weak)) RZ_NOINLINE void __asan_on_error(void) { __asm__ volatile(""); }
RZ_EXPORT __attribute__((weak)) RZ_NOINLINE void __redzone_finding_shown(void) {
  __asm__ volatile("");
}

static void close_finding(void) {
  rz_records_clear();
  errno = errno_before_finding;
  rz_is_reporting = false;
  rz_unlock(&rz_finding_lock);
}

void rz_finding_cancel(void) { close_finding(); }

bool rz_finding_end_as(enum rz_ending ending) {
  const struct rz_field *record = rz_record_end();
  if (rz_ask_is_waived(record) || rz_is_suppressed(record)) {
    close_finding();
    return true;
  }
  bool is_memory_error = !rz_field(rz_record_current(), "check");
  rz_on_finding(rz_record_current());
  __asan_on_error();
  rz_hooks_run(rz_explain_for_hooks(ending != RZ_GO_ON), is_memory_error);
  rz_on_finding_shown();
  rz_test_notify();
  __redzone_finding_shown();
  if (ending != RZ_GO_ON)
    halt(ending == RZ_ABORT);
  pid_with_findings = RZ_SYSCALL(getpid);
  if (rz_handover_is_holding())
    flush_at_abort();
  close_finding();
  return false;
}

bool rz_finding_end(void) {
  enum rz_ending halting = RZ_CONFIG_STATUS == 1 ? RZ_ABORT : RZ_EXIT;
  return rz_finding_end_as(rz_options.halt_on_error ? halting : RZ_GO_ON);
}

void rz_finding_end_fatally(void) {
  rz_finding_end_as(RZ_ABORT);
  halt(true);
}

void rz_report_misuse(const char *message) {
  if (rz_finding_begin("interface-misuse")) {
    rz_record_text("message", message);
    rz_finding_end();
  }
}

void rz_stack_print(void) {
  uintptr_t pcs[RZ_TRACE_LIMIT];
  if (!rz_is_reporting) // a death callback may ask
    rz_lock(&rz_finding_lock);
  else if (rz_records()) // so may __asan_on_error, before the finding is out
    rz_reporter_explain(false);
  rz_record_begin("stack-trace");
  rz_record_trace("stack", rz_trace_unwind(pcs));
  rz_record_end();
  rz_reporter_explain(false);
  if (!rz_is_reporting)
    rz_unlock(&rz_finding_lock);
}

struct rz_inquiry rz_inquiry_begin(void) {
  struct rz_inquiry inquiry = {.is_nested = rz_is_reporting};
  if (!inquiry.is_nested) {
    rz_lock(&rz_finding_lock);
    rz_is_reporting = true;
    current_kind = "what the program asked for";
    errno_before_finding = errno;
  }
  rz_named_frames_clear();
  rz_record_begin("inquiry");
  return inquiry;
}

void rz_inquiry_end(const struct rz_inquiry *inquiry) {
  rz_record_withdraw();
  if (!inquiry->is_nested)
    close_finding();
}

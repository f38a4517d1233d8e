// Gathers each report that clang's runtime prints, and hands its text to the reporter. It also
// makes a program fail that went on after a finding, which clang's UBSan does not.
#include "base/real.h"
#include "checkers/relay/filter.h"
#include "checkers/relay/start.h"
#include "findings/finding.h"
#include "findings/handover.h"
#include "findings/reporter.h"
#include "findings/rules.h"
#include "findings/text.h"
#include "process/modules.h"

#include <stdlib.h>

#define REPORT_SIZE RZ_GIB

static struct {
  struct rz_lock lock;
  char *text;
  size_t length; // 0 between reports
  bool is_undefined, is_leak;
} report;

static long pid_with_findings; // a child of fork has none of its parent's
static int status_at_exit = RZ_UNSET;

static bool starts_report(const char *text) {
  return rz_text_find(text, "Sanitizer: ") && !rz_has_prefix(text, "SUMMARY: ")
             ? rz_text_find(text, "ERROR: ") || rz_text_find(text, "WARNING: ")
             : rz_text_find(text, "runtime error: ") != NULL;
}

// What clang's runtime prints around a report.
static bool is_decoration(const char *text) {
  static const char *const starts[] = {"=====", "Shadow bytes around", "HINT: ", "Exiting"};
  while (*text == '\n')
    text++;
  for (size_t i = 0; i < RZ_COUNT(starts); i++)
    if (rz_has_prefix(text, starts[i]))
      return true;
  return !*text || rz_text_find(text, "==ABORTING") || rz_text_find(text, "==HINT: ") ||
         rz_text_find(text, ":DEADLYSIGNAL");
}

static int record_library(struct dl_phdr_info *module, size_t size, void *unused) {
  if (module->dlpi_name && *module->dlpi_name)
    rz_record_text(NULL, module->dlpi_name);
  return 0;
}

// One without MSan's checks may be the cause of its report.
static void record_libraries(void) {
  rz_record_open("libraries", '[');
  rz_modules_each_unlocked(record_library, NULL);
  rz_record_close(']');
}

// Returns whether all of it was suppressed.
static bool pass_report_on(void) {
  report.length = 0;
  if (rz_rules_were_given() && !rz_filter_report(report.text))
    return true;
  rz_record_begin("sanitizer-report");
  rz_record_text("report", report.text);
  if (rz_text_find(report.text, "use-of-uninitialized-value"))
    record_libraries();
  rz_record_end();
  if (rz_keeps_clangs_wording)
    rz_reporter_bypass();
  else
    rz_reporter_explain(!report.is_undefined && rz_options.halt_on_error);
  return false;
}

static void gather(const char *text) {
  if (!report.text)
    report.text = rz_private_memory(REPORT_SIZE);
  if (!report.length) {
    report.is_undefined = rz_text_find(text, "runtime error: ");
    report.is_leak = rz_text_find(text, "LeakSanitizer");
  }
  size_t length = rz_min(rz_strlen(text), REPORT_SIZE - 1 - report.length);
  rz_memcpy(report.text + report.length, text, length);
  report.text[report.length += length] = 0;
}

static bool has_findings(void) { return pid_with_findings == RZ_SYSCALL(getpid); }

RZ_EXPORT __attribute__((weak)) void __sanitizer_on_print(const char *text) {
  if (!rz_is_relaying) {
    if (starts_report(text))
      pid_with_findings = RZ_SYSCALL(getpid);
    return;
  }
  rz_lock(&report.lock);
  bool is_suppressed = false;
  if (report.length || starts_report(text))
    gather(text);
  else if (!is_decoration(text))
    rz_write_all(rz_report_fd, text, rz_strlen(text));
  if (report.length && rz_has_prefix(text, "SUMMARY: ")) {
    is_suppressed = pass_report_on();
    if (!is_suppressed)
      pid_with_findings = RZ_SYSCALL(getpid);
  }
  rz_unlock(&report.lock);
  // LeakSanitizer is about to fail the program. glibc allows an exit handler to call exit.
  if (is_suppressed && report.is_leak && status_at_exit != RZ_UNSET)
    exit(status_at_exit);
}

// With print_summary=0, only this ends a report.
static void flush_reports(void) {
  if (!rz_lock_try(&report.lock))
    return;
  if (report.length && !pass_report_on())
    pid_with_findings = RZ_SYSCALL(getpid);
  if (rz_handover_is_holding())
    rz_reporter_explain(true);
  rz_unlock(&report.lock);
}

static int final_status(int status) {
  flush_reports();
  return status == 0 && has_findings() ? rz_failure_status() : status;
}

RZ_REPLACE(void, _exit, int status) { rz_exit(final_status(status)); }
RZ_REPLACE(void, _Exit, int status) { rz_exit(final_status(status)); }

static void end_program(int status, void *unused) {
  (void)unused;
  status_at_exit = final_status(status);
  if (status_at_exit != status)
    exit(status_at_exit);
}

static void end_quickly(void *unused, int status) {
  (void)unused;
  if (final_status(status) != status)
    rz_exit(rz_failure_status());
}

extern void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));

__attribute__((constructor(2))) static void watch_for_the_end(void) {
  on_exit(end_program, NULL);
  __cxa_at_quick_exit(end_quickly, NULL);
  if (__sanitizer_set_death_callback)
    __sanitizer_set_death_callback(flush_reports);
}

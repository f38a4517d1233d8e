// Hooks get the plain report, since their callers know only clang's wording.
#include "findings/hooks.h"

#include "base/options.h"
#include "findings/arena.h"
#include "findings/plain.h"
#include "findings/reporter.h"
#include "findings/text.h"

void (*rz_report_callback)(const char *report);

// A program that defines this gets the last line of each report. One that calls it prints a line.
RZ_EXPORT __attribute__((weak)) void __sanitizer_report_error_summary(const char *summary) {
  rz_write_all(rz_report_fd, summary, rz_strlen(summary));
  rz_write_all(rz_report_fd, "\n", 1);
}

extern void __sanitizer_on_print(const char *text) __attribute__((weak));

static bool has_summary_hook(void) {
  return !rz_is_runtime_code((uintptr_t)__sanitizer_report_error_summary);
}

const char *rz_explain_for_hooks(bool is_last) {
  static struct rz_arena texts;
  const char *report = NULL;
  if (rz_report_callback || __sanitizer_on_print || has_summary_hook()) {
    const char *text = rz_plain_text(rz_records());
    rz_arena_clear(&texts);
    report = rz_arena_copy(&texts, text, rz_strlen(text) - rz_text_ends_with(text, "\n"));
  }
  rz_reporter_explain(is_last);
  return report;
}

void rz_hooks_run(const char *report, bool is_memory_error) {
  if (!report)
    return;
  if (__sanitizer_on_print)
    __sanitizer_on_print(report);
  const char *summary = rz_text_find(report, "\nSUMMARY: ");
  if (summary && has_summary_hook())
    __sanitizer_report_error_summary(summary + 1);
  if (is_memory_error && rz_report_callback)
    rz_report_callback(report);
}

// Decides whether a call that may block is a finding, and counts those that are.
#include "base/index.h"
#include "base/real.h"
#include "checkers/realtime/regions.h"
#include "findings/finding.h"
#include "findings/reporter.h"
#include "libc/effects/blocking.h"

#include <errno.h>

static RZ_THREAD_LOCAL int disabled_depth;

// Where the latest call that was dealt with returns to.
static RZ_THREAD_LOCAL uintptr_t latest_site;

enum verdict { UNSEEN, REPORTED, SUPPRESSED };
static rz_index verdicts_by_stack;
static atomic_size_t total_count, unique_count, suppressed_count;

void realtime_on_prepare(void) { rz_index_init(&verdicts_by_stack); }

void realtime_on_default_options(void) {
  RZ_TAKE_DEFAULT_OPTIONS(rtsan);
  RZ_TAKE_DEFAULT_SUPPRESSIONS(rtsan);
}

void realtime_on_option_variables(char **environment) {
  rz_options_parse_variable(environment, "RTSAN_OPTIONS");
}

RZ_EXPORT void __rtsan_disable(void) { disabled_depth++; }
RZ_EXPORT void __rtsan_enable(void) { disabled_depth -= disabled_depth > 0; }
void realtime_on_blocking_excused(bool begins) { begins ? __rtsan_disable() : __rtsan_enable(); }

// Without our own frames, and without `skipped` more.
static struct rz_trace from_call_site(struct rz_trace stack, size_t skipped) {
  while (stack.depth && (rz_is_runtime_code(stack.pcs[0]) || skipped--))
    stack = (struct rz_trace){stack.pcs + 1, stack.depth - 1};
  return stack;
}

// fopen allocates, for instance. One finding for the two is enough.
static bool is_inside_latest_call(struct rz_trace stack) {
  for (size_t i = 1; latest_site && i < stack.depth; i++)
    if (stack.pcs[i] == latest_site && stack.pcs[0] != latest_site)
      return true;
  return false;
}

static void judge_call(const char *kind, const char *name, const char *region,
                       struct rz_trace stack) {
  uint64_t hash = rz_hash(0, (uintptr_t)name);
  for (size_t i = 0; i < stack.depth; i++)
    hash = rz_hash(hash, stack.pcs[i]);
  hash = rz_hash_finish(hash);
  enum verdict known = rz_index_find(&verdicts_by_stack, hash);
  enum verdict verdict = known;
  total_count++;
  unique_count += known == UNSEEN;
  if (known == UNSEEN || (known == REPORTED && !rz_options.suppress_equal_stacks)) {
    rz_options.shows_repeats = !rz_options.suppress_equal_stacks;
    rz_finding_begin_anyway(kind, stack);
    rz_record_text("via", name);
    rz_record_text("nonblocking", region);
    verdict = rz_finding_end() ? SUPPRESSED : REPORTED;
    rz_index_add(&verdicts_by_stack, hash, verdict);
  }
  if (verdict == SUPPRESSED) {
    suppressed_count++;
    total_count--;
    unique_count -= known == UNSEEN;
  }
}

static RZ_COLD void examine_call(const char *kind, const char *name, size_t skipped) {
  int saved_errno = errno;
  disabled_depth++; // the unwinder may take a lock
  const char *region = rz_region_name();
  if (region) {
    uintptr_t pcs[RZ_TRACE_LIMIT] = {0};
    struct rz_trace stack = from_call_site(rz_region_trace(pcs), skipped);
    if (!is_inside_latest_call(stack)) {
      latest_site = stack.depth ? stack.pcs[0] : 0;
      judge_call(kind, name, region, stack);
    }
  }
  disabled_depth--;
  errno = saved_errno;
}

RZ_INLINE bool must_not_block(void) {
  return __redzone_nonblocking && !disabled_depth && !rz_is_reporting;
}

void realtime_on_blocking_call(const char *name) {
  if (must_not_block())
    examine_call("unsafe-library-call", name, 0);
}

// A blocking function calls this first.
RZ_EXPORT void __redzone_blocking(const char *name) {
  if (must_not_block())
    examine_call("blocking-call", name, 1);
}

static void print_count(const char *title, size_t count) {
  char digits[24] = {[sizeof digits - 1] = '\n'};
  size_t first = sizeof digits - 1;
  do
    digits[--first] = (char)('0' + count % 10);
  while (count /= 10);
  rz_write_all(rz_report_fd, title, rz_strlen(title));
  rz_write_all(rz_report_fd, digits + first, sizeof digits - first);
}

// Under the labels that scripts for RTSan look for.
void realtime_on_ending(void) {
  static atomic_flag was_printed;
  if (!rz_options.print_stats_on_exit || atomic_flag_test_and_set(&was_printed))
    return;
  print_count("==redzone exit stats:\n    Total error count: ", total_count);
  print_count("    Unique error count: ", unique_count);
  print_count("    Suppression count: ", suppressed_count);
}

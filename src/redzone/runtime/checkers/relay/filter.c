// Turns each finding in the text into a record with just what rules look at, and judges it as one
// of ours.
#include "checkers/relay/filter.h"

#include "findings/arena.h"
#include "findings/suppressions.h"
#include "findings/text.h"

// A frame is "#N 0xPC ...". Its PC lies inside the call, and an inlined function repeats it.
static void record_printed_stack(const char *text, const char *end) {
  static uintptr_t pcs[RZ_TRACE_LIMIT];
  size_t depth = 0;
  while (depth < RZ_TRACE_LIMIT && (text = rz_text_find(text, "    #")) && text < end) {
    text = rz_text_until(text + rz_strlen("    #"), ' ');
    if (!rz_has_prefix(text, " 0x"))
      continue;
    text += rz_strlen(" 0x");
    pcs[depth++] = rz_parse_number(&text, 16) + 1;
  }
  rz_record_trace("stack", (struct rz_trace){pcs, depth});
}

static bool end_and_judge(void) {
  bool is_suppressed = rz_is_suppressed(rz_record_end());
  rz_records_clear();
  return is_suppressed;
}

// From the name in a summary to that in -fsanitize= and in suppression files.
static const char *check_named(const char *name) {
  static const char *const checks[][2] = {
      {"null-pointer-use", "null"},
      {"misaligned-pointer-use", "alignment"},
      {"insufficient-object-size", "object-size"},
      {"invalid-shift-base", "shift-base"},
      {"invalid-shift-exponent", "shift-exponent"},
      {"out-of-bounds-index", "bounds"},
      {"unreachable-call", "unreachable"},
      {"missing-return", "return"},
      {"non-positive-vla-index", "vla-bound"},
      {"invalid-bool-load", "bool"},
      {"invalid-enum-load", "enum"},
      {"function-type-mismatch", "function"},
      {"dynamic-type-mismatch", "vptr"},
      {"invalid-null-return", "returns-nonnull-attribute"},
      {"invalid-null-argument", "nonnull-attribute"},
      {"nullptr-", "pointer-overflow"},
  };
  for (size_t i = 0; i < RZ_COUNT(checks); i++)
    if (rz_has_prefix(name, checks[i][0]))
      return checks[i][1];
  return name;
}

// It starts "FILE:LINE:COLUMN: runtime error: MESSAGE".
static bool is_check_suppressed(const char *report, const char *message) {
  static const char summary[] = "SUMMARY: UndefinedBehaviorSanitizer: ";
  static struct rz_arena words;
  rz_arena_clear(&words);
  const char *name = rz_text_find(report, summary);
  name = name ? name + rz_strlen(summary) : "";
  rz_record_begin("undefined-behavior");
  rz_record_text("check",
                 check_named(rz_arena_copy(&words, name, rz_text_until(name, ' ') - name)));
  rz_record_text("type", message);
  record_printed_stack(report, report + rz_strlen(report));
  rz_record_open("place", '[');
  rz_record_open(NULL, '{');
  rz_record_text("file", rz_arena_copy(&words, report, rz_text_until(report, ':') - report));
  rz_record_close('}');
  rz_record_close(']');
  return end_and_judge();
}

// `to` is not after `begin`. Returns the end of the copy.
static char *move_text(char *to, const char *begin, const char *end) {
  while (begin < end)
    *to++ = *begin++;
  *to = 0;
  return to;
}

static char *append_text(char *to, const char *text) {
  return move_text(to, text, text + rz_strlen(text));
}

// Each is a paragraph that starts "Direct leak of N byte(s) in M object(s)", or "Indirect".
static bool filter_leaks(char *report) {
  uint64_t bytes = 0;
  uint64_t blocks = 0;
  bool has_cut = false;
  char *kept = report;
  for (const char *begin = report, *end; *begin; begin = end) {
    end = rz_text_find(begin, "\n\n") ?: begin + rz_strlen(begin);
    while (*end == '\n')
      end++;
    if (rz_has_prefix(begin, "Direct leak of ") || rz_has_prefix(begin, "Indirect leak of ")) {
      rz_record_begin("memory-leak");
      record_printed_stack(begin, end);
      if (end_and_judge()) {
        has_cut = true;
        continue;
      }
      const char *number = rz_text_find(begin, " of ") + rz_strlen(" of ");
      bytes += rz_parse_number(&number, 10);
      number += rz_strlen(" byte(s) in ");
      blocks += rz_parse_number(&number, 10);
    }
    kept = has_cut ? move_text(kept, begin, end) : kept + (end - begin);
  }
  *kept = 0;
  const char *summary = rz_text_find(report, "SUMMARY: ");
  if (has_cut && summary) { // the new totals are no longer than the old
    char buffer[RZ_DIGITS_SIZE];
    char *totals = (char *)rz_text_until(summary + rz_strlen("SUMMARY: "), ' ') + 1;
    totals =
        append_text(append_text(totals, rz_digits_of(bytes, 10, buffer)), " byte(s) leaked in ");
    append_text(append_text(totals, rz_digits_of(blocks, 10, buffer)), " allocation(s).\n");
  }
  return !has_cut || blocks;
}

bool rz_filter_report(char *report) {
  const char *message = rz_text_find(report, ": runtime error: ");
  return message ? !is_check_suppressed(report, message) : filter_leaks(report);
}

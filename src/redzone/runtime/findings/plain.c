// What is printed follows from the fields that a record has. report/formats/asan.py has the same
// wording, for logs that are read later.
#include "findings/plain.h"

#include "base/options.h"
#include "findings/json.h"
#include "findings/output.h"
#include "findings/plain_threads.h"
#include "findings/symbols.h"
#include "findings/text.h"

static const struct rz_named_frame *frames_to_print(const struct rz_field *stack) {
  return rz_options.symbolize ? rz_named_frames(stack) : rz_unnamed_frames(stack);
}

const char *rz_plain_path(const char *path) {
  const char *prefix = rz_options.strip_path_prefix;
  const char *found = *prefix ? rz_text_find(path, prefix) : NULL;
  const char *rest = found ? found + rz_strlen(prefix) : path;
  return found && rz_has_prefix(rest, "./") ? rest + 2 : rest;
}

void rz_plain_position(const struct rz_named_frame *frame) {
  if (!*frame->file) {
    rz_output("(%s+0x%lx)", rz_plain_path(frame->module), frame->offset);
    return;
  }
  rz_output("%s", rz_plain_path(frame->file));
  if (frame->line)
    rz_output(":%lu", frame->line);
  if (frame->line && frame->column)
    rz_output(":%lu", frame->column);
}

static void print_dedup_token(const struct rz_named_frame *frame) {
  int count = 0;
  for (; frame && count < rz_options.dedup_token_length; frame = frame->caller, count++)
    rz_output("%s%s", count ? "--" : "DEDUP_TOKEN: ", frame->function);
  if (count)
    rz_output("\n");
}

void rz_plain_stack(const struct rz_field *object, const char *key) {
  const struct rz_named_frame *first = frames_to_print(rz_field(object, key));
  const struct rz_named_frame *frame = first;
  for (uint64_t number = 0; frame; frame = frame->caller, number++) {
    rz_output("    #%lu 0x%012lx%s%s ", number, frame->pc, *frame->function ? " in " : "",
              frame->function);
    rz_plain_position(frame);
    rz_output("\n");
  }
  print_dedup_token(first);
  rz_output("\n");
}

static uint64_t thread_in(const struct rz_field *object, const char *key) {
  return rz_field_number(rz_field(object, key), "id");
}

void rz_plain_thread(const struct rz_field *thread) {
  rz_output("T%lu", rz_field_number(thread, "id"));
  if (rz_field(thread, "name"))
    rz_output(" '%s'", rz_field_text(thread, "name"));
}

void rz_plain_creation(const struct rz_field *object, const char *key) {
  const struct rz_field *thread = rz_field(object, key);
  const struct rz_field *created = rz_field(thread, "created");
  if (!created || !*created->calls)
    return;
  rz_output("Thread ");
  rz_plain_thread(thread);
  rz_output(" created by T%lu here:\n", rz_field_number(thread, "parent"));
  rz_plain_stack(thread, "created");
}

const char *rz_clangs_name_for(const char *kind) {
  static const char *const names[][2] = {
      {"use-after-free", "heap-use-after-free"},
      {"invalid-free", "bad-free"},
      {"allocation-too-big", "allocation-size-too-big"},
      {"data-race", "data race"},
      {"invalid-size-query", "bad-malloc_usable_size"},
      {"memory-limit-exceeded", "rss-limit-exceeded"},
  };
  for (size_t i = 0; i < RZ_COUNT(names); i++)
    if (rz_text_equals(kind, names[i][0]))
      return names[i][1];
  return kind;
}

static void print_kind(const struct rz_field *record) {
  const char *kind = rz_field_text(record, "error");
  if (rz_text_equals(kind, "param-overlap"))
    rz_output("%s-", rz_field_text(record, "via"));
  if (rz_text_equals(kind, "deadly-signal"))
    kind = rz_field_text(record, "signal") + rz_strlen("SIG");
  rz_output("%s", rz_tsans_name_for(record) ?: rz_clangs_name_for(kind));
}

void rz_plain_summary(const struct rz_field *record, const char *tool) {
  if (!rz_options.print_summary)
    return;
  const struct rz_named_frame *at = rz_location_in(frames_to_print(rz_field(record, "stack")));
  rz_output("SUMMARY: %s: ", tool);
  if (rz_field(record, "tags"))
    rz_output("tag-mismatch");
  else
    print_kind(record);
  if (at) {
    rz_output(" ");
    rz_plain_position(at);
    rz_output("%s%s", *at->function ? " in " : "", at->function);
  }
  rz_output("\n");
}

static void print_whereabouts(const struct rz_field *record, const struct rz_field *region) {
  uintptr_t begin = rz_field_number(region, "begin");
  uintptr_t end = begin + rz_field_number(region, "size");
  uintptr_t address =
      rz_field_number(record, "first_invalid") ?: rz_field_number(record, "address") ?: begin;
  rz_output("0x%012lx is located ", address);
  if (address < begin)
    rz_output("%lu bytes before", begin - address);
  else if (address >= end)
    rz_output("%lu bytes after", address - end);
  else
    rz_output("%lu bytes inside of", address - begin);
  rz_output(" %lu-byte region [0x%012lx,0x%012lx)\n", end - begin, begin, end);
}

void rz_plain_object(const struct rz_field *record) {
  const struct rz_field *region = rz_field(record, "region");
  if (rz_field(record, "offset"))
    rz_output("The value comes from offset %lu of an object\n", rz_field_number(record, "offset"));
  else if (region && !rz_field(record, "use"))
    print_whereabouts(record, region);
  if (rz_field(region, "allocation_stack")) {
    bool is_freed = rz_field_number(region, "freed");
    if (is_freed) {
      rz_output("freed by thread T%lu here:\n", thread_in(region, "free_thread"));
      rz_plain_stack(region, "free_stack");
    }
    rz_output("%sallocated by thread T%lu here:\n", is_freed ? "previously " : "",
              thread_in(region, "allocation_thread"));
    rz_plain_stack(region, "allocation_stack");
  } else if (region || *rz_variable_name(record)) {
    const struct rz_field *declared = rz_field(region, "declared");
    declared = declared && declared->type == RZ_FIELD_LIST ? declared->first : declared;
    rz_output("Location is %s '%s'", region ? rz_field_text(region, "kind") : "global",
              rz_variable_name(record));
    if (*rz_field_text(declared, "file"))
      rz_output(", declared at %s:%lu", rz_field_text(declared, "file"),
                rz_field_number(declared, "line"));
    rz_output("\n\n");
  }
}

// Only an integer that fits in a word is shown with its value.
static void print_operand(const struct rz_field *operand) {
  uint64_t bits = rz_field_number(operand, "bits");
  if (!rz_field_number(operand, "kind") && bits && bits <= 64) {
    uint64_t at_top = rz_field_number(operand, "low") << (64 - bits);
    if (rz_field_number(operand, "signed"))
      rz_output("%ld of ", (int64_t)at_top >> (64 - bits));
    else
      rz_output("%lu of ", at_top >> (64 - bits));
  }
  rz_output("type %s", rz_field_text(operand, "type"));
}

static void print_failed_check(const struct rz_field *record) {
  const struct rz_named_frame *top = frames_to_print(rz_field(record, "stack"));
  if (top)
    rz_plain_position(top);
  rz_output(": runtime error: ");
  for (const char *c = rz_field_text(record, "check"); *c; c++)
    rz_output_bytes(*c == '-' ? " " : c, 1);
  const struct rz_field *operands = rz_field(record, "operands");
  for (const struct rz_field *each = operands ? operands->first : NULL; each; each = each->next) {
    rz_output(each == operands->first ? ": " : " and ");
    print_operand(each);
  }
  if (rz_field(record, "type"))
    rz_output(", for type %s", rz_field_text(record, "type"));
  rz_output("\n");
  rz_plain_stack(record, "stack");
  rz_plain_summary(record, "UndefinedBehaviorSanitizer");
}

// CTest counts an error only if its headline has " on".
static void print_error_headline(const struct rz_field *record) {
  const char *kind = rz_field_text(record, "error");
  uintptr_t address = rz_field_number(record, "address");
  if (rz_field(record, "use")) {
    rz_output("==%lu==WARNING: MemorySanitizer: %s\n", rz_field_number(record, "pid"), kind);
    return;
  }
  rz_output("==%lu==ERROR: %s: ", rz_field_number(record, "pid"), RZ_CLANGS_TOOL);
  if (rz_text_equals(kind, "double-free")) {
    rz_output("attempting double-free on 0x%012lx", address);
  } else if (rz_text_equals(kind, "invalid-free")) {
    rz_output("attempting free on address which was not malloc()-ed: 0x%012lx", address);
  } else {
    print_kind(record);
    if (rz_text_equals(kind, "deadly-signal"))
      rz_output(" on unknown address 0x%012lx", address);
    else if (rz_field(record, "address"))
      rz_output(" on address 0x%012lx", address);
    else if (rz_field(record, "size"))
      rz_output(" on a request for %lu bytes", rz_field_number(record, "size"));
  }
  rz_output("\n");
}

static void print_access(const struct rz_field *record) {
  const char *access = rz_field_text(record, "access");
  if (rz_text_equals(access, "read") || rz_text_equals(access, "write")) {
    rz_output(*access == 'r' ? "READ" : "WRITE");
    if (rz_field(record, "size"))
      rz_output(" of size %lu", rz_field_number(record, "size"));
    rz_output(" at 0x%012lx thread T%lu\n", rz_field_number(record, "address"),
              thread_in(record, "thread"));
  }
  if (rz_field(record, "access_type"))
    rz_output("as '%s', but the memory holds '%s'\n", rz_field_text(record, "access_type"),
              rz_field_text(record, "object_type"));
  if (rz_field(record, "nonblocking"))
    rz_output("%s may block, and is called during the nonblocking function %s\n",
              rz_field_text(record, "via"), rz_field_text(record, "nonblocking"));
  else if (rz_field(record, "via"))
    rz_output("in a call of %s\n", rz_field_text(record, "via"));
  if (rz_field(record, "message"))
    rz_output("%s\n", rz_field_text(record, "message"));
}

void rz_plain_related(const struct rz_field *record) {
  const struct rz_field *related = rz_field(record, "related");
  for (const struct rz_field *each = related ? related->first : NULL; each; each = each->next) {
    rz_output("%s here:\n", rz_field_text(each, "title"));
    rz_plain_stack(each, "stack");
  }
}

static void print_error(const struct rz_field *record) {
  print_error_headline(record);
  print_access(record);
  rz_plain_stack(record, "stack");
  rz_plain_object(record);
  rz_plain_related(record);
  rz_plain_creation(record, "thread");
  rz_plain_summary(record, rz_field(record, "use") ? "MemorySanitizer" : RZ_CLANGS_TOOL);
}

static void print_leaks(const struct rz_field *first) {
  uint64_t bytes = 0;
  uint64_t blocks = 0;
  rz_output("==%lu==ERROR: LeakSanitizer: detected memory leaks\n\n",
            rz_field_number(first, "pid"));
  for (const struct rz_field *leak = first; leak; leak = leak->next) {
    uint64_t count = rz_field_number(leak, "count");
    rz_output("%s leak of %lu byte(s) in %lu object(s) allocated from:\n",
              rz_field_number(leak, "indirect") == count ? "Indirect" : "Direct",
              rz_field_number(leak, "size"), count);
    rz_named_frames_clear();
    rz_plain_stack(leak, "stack");
    bytes += rz_field_number(leak, "size");
    blocks += count;
  }
  if (rz_options.print_summary)
    rz_output("SUMMARY: %s: %lu byte(s) leaked in %lu allocation(s).\n", RZ_CLANGS_TOOL, bytes,
              blocks);
}

static void print_finding(const struct rz_field *record) {
  const char *kind = rz_field_text(record, "error");
  if (rz_field(record, "previous"))
    rz_output("==redzone WARNING: data race\n");
  else
    rz_output("==redzone ERROR: %s\n", kind);
  rz_output_flush(); // in case damaged debug information is the end of us
  if (rz_tsans_name_for(record))
    rz_plain_thread_finding(record);
  else if (rz_field(record, "count"))
    print_leaks(record);
  else if (rz_field(record, "check"))
    print_failed_check(record);
  else
    print_error(record);
}

const char *rz_plain_text(const struct rz_field *first) {
  rz_named_frames_clear();
  rz_output_begin_text();
  if (first)
    print_finding(first);
  return rz_output_text();
}

void rz_plain_report(const struct rz_field *first) {
  rz_named_frames_clear();
  const char *foreign = rz_field_text(first, "report"); // already in words
  if (*foreign) {
    rz_output_bytes(foreign, rz_strlen(foreign));
  } else if (rz_text_equals(rz_field_text(first, "error"), "stack-trace")) {
    rz_plain_stack(first, "stack");
  } else {
    print_finding(first);
    rz_output("\n`redzone report FILE` shows the source and hints, from this record:\n");
    rz_json_records(first);
  }
  rz_output_flush();
}

// The kinds of rule, and the names in a record that each is matched against. One file of rules may
// serve every mode, so all kinds are known in each.
#include "findings/suppressions.h"

#include "base/options.h"
#include "findings/arena.h"
#include "findings/images.h"
#include "findings/rules.h"
#include "findings/symbols.h"
#include "findings/text.h"

typedef bool rule_test(const struct rz_rule *rule, const struct rz_field *record);

// Reports show a D function's parameters and template arguments, and so rules have them. Here only
// its dotted name is known.
static bool matches_d_function(const struct rz_rule *rule, const char *name) {
  static struct rz_arena scratch;
  const char *pattern = rule->pattern;
  size_t length =
      rz_min(rz_text_until(pattern, '(') - pattern, rz_text_until(pattern, '!') - pattern);
  if (!length || !pattern[length] || *rz_text_until(name, '(') || !*rz_text_until(name, '.'))
    return false;
  rz_arena_clear(&scratch);
  char *whole_name = rz_arena_copy(&scratch, pattern, length + 1);
  whole_name[length] = '$';
  return rz_rule_matches(&(struct rz_rule){.pattern = whole_name}, name);
}

static bool matches_frame(const struct rz_rule *rule, const struct rz_named_frame *frame) {
  return frame &&
         (rz_rule_matches(rule, frame->function) || rz_rule_matches(rule, frame->file) ||
          rz_rule_matches(rule, frame->module) || matches_d_function(rule, frame->function));
}

// Each rule asks for the same few stacks.
static struct {
  const struct rz_field *stack;
  const struct rz_named_frame *frames;
} stacks_in_question[16];
static size_t stacks_in_question_count;

static const struct rz_named_frame *frames_in_question(const struct rz_field *stack) {
  for (size_t i = 0; i < stacks_in_question_count; i++)
    if (stacks_in_question[i].stack == stack)
      return stacks_in_question[i].frames;
  const struct rz_named_frame *frames = rz_named_frames(stack);
  if (stacks_in_question_count < RZ_COUNT(stacks_in_question)) {
    stacks_in_question[stacks_in_question_count].stack = stack;
    stacks_in_question[stacks_in_question_count++].frames = frames;
  }
  return frames;
}

static const struct rz_named_frame *top_frame_of(const struct rz_field *access) {
  return frames_in_question(rz_field(access, "stack"));
}

static bool matches_any_frame(const struct rz_rule *rule, const struct rz_named_frame *frame) {
  while (frame && !matches_frame(rule, frame))
    frame = frame->caller;
  return frame;
}

// The library function, also as reports name it: without its parameters or libc's decorations.
static bool matches_callee(const struct rz_rule *rule, const struct rz_field *access) {
  static const char *const prefixes[] = {"__isoc99_", "__isoc23_", "__"};
  static struct rz_arena scratch;
  const char *via = rz_field_text(access, "via");
  const char *name = rz_has_prefix(via, "_Unwind_") ? "throw" : via;
  for (size_t i = 0; i < RZ_COUNT(prefixes); i++)
    name += rz_has_prefix(name, prefixes[i]) ? rz_strlen(prefixes[i]) : 0;
  size_t length = rz_text_until(name, '(') - name;
  length -= rz_text_ends_with(name, "_chk") ? rz_strlen("_chk") : 0;
  rz_arena_clear(&scratch);
  return rz_rule_matches(rule, via) || rz_rule_matches(rule, rz_arena_copy(&scratch, name, length));
}

// A library that has been closed leaves no frame. Rules know it by clang's name for one.
static bool matches_closed_library(const struct rz_rule *rule, const struct rz_field *stack) {
  if (!stack || !rz_text_find(rule->pattern, "unknown module"))
    return false;
  struct rz_loaded module;
  const uintptr_t *call = stack->calls;
  while (*call && rz_loaded_at(*call, PF_X, &module))
    call++;
  return *call && rz_rule_matches(rule, "<unknown module>");
}

static bool matches_stack(const struct rz_rule *rule, const struct rz_field *record) {
  return matches_any_frame(rule, top_frame_of(record)) ||
         matches_closed_library(rule, rz_field(record, "stack"));
}

static bool matches_top(const struct rz_rule *rule, const struct rz_field *record) {
  return matches_frame(rule, top_frame_of(record)) ||
         matches_frame(rule, top_frame_of(rz_field(record, "previous")));
}

static bool matches_variable(const struct rz_rule *rule, const struct rz_field *record) {
  return rz_rule_matches(rule, rz_variable_name(record));
}

static bool matches_below(const struct rz_rule *rule, const struct rz_field *parent) {
  for (const struct rz_field *field = parent->first; field; field = field->next)
    if ((field->type == RZ_FIELD_STACK && matches_any_frame(rule, frames_in_question(field))) ||
        (field->type == RZ_FIELD_OBJECT && matches_below(rule, field)))
      return true;
  return matches_callee(rule, parent);
}

static bool matches_anything(const struct rz_rule *rule, const struct rz_field *record) {
  return matches_below(rule, record) || matches_variable(rule, record);
}

// Also the stacks and the names of its locks, and each step of its cycle.
static bool matches_in_lists(const struct rz_rule *rule, const struct rz_field *parent) {
  for (const struct rz_field *field = parent->first; field; field = field->next)
    if ((field->type == RZ_FIELD_LIST || field->type == RZ_FIELD_OBJECT) &&
        matches_in_lists(rule, field))
      return true;
  return parent->type == RZ_FIELD_OBJECT && matches_anything(rule, parent);
}

// In other modes, an error of memory cannot be suppressed.
static bool matches_in_race_mode(const struct rz_rule *rule, const struct rz_field *record) {
  return rz_text_equals(rz_field_text(record, "mode"), "race") && matches_anything(rule, record);
}

static bool matches_module_that_locks(const struct rz_rule *rule, const struct rz_field *record) {
  const struct rz_field *cycle = rz_field(record, "cycle");
  for (const struct rz_field *step = cycle ? cycle->first : NULL; step; step = step->next) {
    const struct rz_named_frame *top =
        frames_in_question(rz_field(rz_field(step, "wants"), "taken"));
    if (top && rz_rule_matches(rule, top->module))
      return true;
  }
  return false;
}

static bool matches_module_on_top(const struct rz_rule *rule, const struct rz_field *record) {
  return top_frame_of(record) && rz_rule_matches(rule, top_frame_of(record)->module);
}

static bool matches_calling_module(const struct rz_rule *rule, const struct rz_field *access) {
  const struct rz_named_frame *top = rz_field(access, "via") ? top_frame_of(access) : NULL;
  return access && ((top && rz_rule_matches(rule, top->module)) ||
                    matches_calling_module(rule, rz_field(access, "previous")));
}

static bool matches_any_function(const struct rz_rule *rule, const struct rz_field *record) {
  for (const struct rz_named_frame *frame = top_frame_of(record); frame; frame = frame->caller)
    if (rz_rule_matches(rule, frame->function))
      return true;
  return matches_callee(rule, record);
}

static bool matches_type(const struct rz_rule *rule, const struct rz_field *record) {
  static const char *const keys[] = {"access_type", "object_type", "type", "dynamic_type"};
  for (size_t i = 0; i < RZ_COUNT(keys); i++)
    if (rz_rule_matches(rule, rz_field_text(record, keys[i])))
      return true;
  return false;
}

static bool matches_class(const struct rz_rule *rule, const struct rz_field *record) {
  return rz_text_equals(rz_field_text(record, "check"), "vptr") && matches_type(rule, record);
}

// A rule may also name a group of checks, as `shift` does for shift-base and shift-exponent.
static bool names_check(const struct rz_rule *rule, const char *check) {
  return rz_has_prefix(check, rule->kind) &&
         (!check[rz_strlen(rule->kind)] || check[rz_strlen(rule->kind)] == '-');
}

static bool matches_check(const struct rz_rule *rule, const struct rz_field *record) {
  return (names_check(rule, rz_field_text(record, "check")) ||
          names_check(rule, rz_field_text(record, "other_check"))) &&
         matches_top(rule, record);
}

static bool matches_double_check(const struct rz_rule *rule, const struct rz_field *record) {
  return rz_field(record, "other_check") && matches_top(rule, record);
}

// An invalid access that libc would make for its caller. A bad free is none, nor is a race.
static bool is_libcs_access(const struct rz_field *record) {
  const char *access = rz_field_text(record, "access");
  return rz_field(record, "via") && !rz_field(record, "previous") &&
         !rz_field(record, "access_type") &&
         (rz_text_equals(access, "read") || rz_text_equals(access, "write"));
}

static bool matches_interceptor(const struct rz_rule *rule, const struct rz_field *record) {
  return is_libcs_access(record) && matches_callee(rule, record);
}

static bool matches_its_caller(const struct rz_rule *rule, const struct rz_field *record) {
  return is_libcs_access(record) && matches_any_function(rule, record);
}

static bool matches_its_library(const struct rz_rule *rule, const struct rz_field *record) {
  const struct rz_named_frame *frame = is_libcs_access(record) ? top_frame_of(record) : NULL;
  while (frame && !rz_rule_matches(rule, frame->module))
    frame = frame->caller;
  return frame;
}

static const struct rule_kind {
  const char *names;   // each between spaces
  const char *finding; // null for any
  rule_test *test;
} rule_kinds[] = {
    {" leak ", "memory-leak", matches_stack},
    {" uninit ", "use-of-uninitialized-value", matches_anything},
    {" odr_violation ", "odr-violation", matches_variable},
    {" interceptor_name ", NULL, matches_interceptor},
    {" interceptor_via_fun ", NULL, matches_its_caller},
    {" interceptor_via_lib ", NULL, matches_its_library},
    {" alloc_dealloc_mismatch ", "alloc-dealloc-mismatch", matches_any_function},
    {" race ", "data-race", matches_anything},
    {" race_top ", "data-race", matches_top},
    {" called_from_lib ", "data-race", matches_calling_module},
    {" race ", "use-after-free", matches_in_race_mode},
    {" deadlock ", "lock-order-inversion", matches_in_lists},
    {" deadlock ", "deadlock", matches_in_lists},
    {" called_from_lib ", "lock-order-inversion", matches_module_that_locks},
    {" mutex ", "mutex-misuse", matches_in_lists},
    {" called_from_lib ", "mutex-misuse", matches_module_on_top},
    {" thread ", "thread-leak", matches_anything},
    {" called_from_lib ", "thread-leak", matches_module_on_top},
    {" signal ", "signal-unsafe-call", matches_anything},
    {" signal ", "signal-handler-spoils-errno", matches_anything},
    {" called_from_lib ", "signal-unsafe-call", matches_module_on_top},
    {" call-stack-contains ", "unsafe-library-call", matches_any_function},
    {" call-stack-contains ", "blocking-call", matches_any_function},
    {" function-name-matches ", "unsafe-library-call", matches_callee},
    {" function-name-matches ", "blocking-call", matches_callee},
    {" type ", "type-aliasing-violation", matches_type},
    {" type ", "type-aliasing-violation", matches_stack},
    {" undefined ", "undefined-behavior", matches_top},
    {" implicit-signed-integer-truncation,implicit-integer-sign-change ", "undefined-behavior",
     matches_double_check},
    {" vptr_check ", "undefined-behavior", matches_class},
    {" alignment bool bounds builtin enum float-cast-overflow float-divide-by-zero function "
     "implicit-integer-sign-change implicit-signed-integer-truncation "
     "implicit-unsigned-integer-truncation integer-divide-by-zero invalid-builtin-use local-bounds "
     "nonnull-attribute null nullability-arg nullability-assign nullability-return object-size "
     "pointer-overflow return returns-nonnull-attribute shift shift-base shift-exponent "
     "signed-integer-overflow unreachable unsigned-integer-overflow vla-bound vptr ",
     "undefined-behavior", matches_check},
};

static bool is_among_words(const char *words, const char *word) {
  for (const char *at = words; (at = rz_text_find(at + 1, word)) && *word;)
    if (at[-1] == ' ' && at[rz_strlen(word)] == ' ')
      return !*rz_text_until(word, ' ');
  return false;
}

static enum rz_rule_use use_of_rule(const char *kind) {
  for (size_t i = 0; i < RZ_COUNT(rule_kinds); i++)
    if (is_among_words(rule_kinds[i].names, kind))
      return RZ_RULE_APPLIES;
  if (is_among_words(" cfi invalid-objc-cast check consistency ", kind))
    return RZ_RULE_FOREIGN;
  return RZ_RULE_UNKNOWN;
}

static struct rz_rule *rules_in_force;
static bool are_rules_parsed;

void rz_suppressions_init(char **environment) {
  rz_rules_load();
  are_rules_parsed = *rz_variable(environment, "REDZONE_CHECK_RULES");
  if (are_rules_parsed && !rz_rules_parse(use_of_rule, "", &rules_in_force))
    rz_exit(RZ_EXIT_FAILURE);
}

bool rz_is_suppressed(const struct rz_field *record) {
  if (!are_rules_parsed)
    rz_rules_parse(use_of_rule, " Nothing is suppressed.", &rules_in_force);
  are_rules_parsed = true;
  rz_named_frames_clear();
  stacks_in_question_count = 0;
  for (const struct rule_kind *kind = rule_kinds; kind < rule_kinds + RZ_COUNT(rule_kinds); kind++)
    if (!kind->finding || rz_text_equals(rz_field_text(record, "error"), kind->finding))
      for (struct rz_rule *rule = rules_in_force; rule; rule = rule->next)
        if (is_among_words(kind->names, rule->kind) && kind->test(rule, record)) {
          rule->uses += rz_field_number(record, "count") ?: 1;
          return true;
        }
  return false;
}

void rz_suppressions_print_used(void) {
  bool is_first = true;
  for (struct rz_rule *rule = rules_in_force; rule && rz_options.print_suppressions;
       rule = rule->next) {
    size_t uses = atomic_exchange(&rule->uses, 0);
    char buffer[RZ_DIGITS_SIZE];
    if (uses && is_first)
      RZ_SAY("Suppressions used:");
    if (uses)
      RZ_SAY("  ", rz_digits_of(uses, 10, buffer), " ", rule->kind, ":", rule->pattern);
    is_first &= !uses;
  }
}

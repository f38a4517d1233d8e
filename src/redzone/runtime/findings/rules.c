// One rule a line, as KIND:PATTERN. Comments, blanks, CRLF and a byte-order mark do no harm.
#include "findings/rules.h"

#include "base/options.h"
#include "findings/arena.h"
#include "findings/demangle.h"
#include "findings/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>

#define LARGEST_RULE_FILE (16 * RZ_MIB)

static struct rule_source {
  const char *name, *text;
  const char *problem; // with the whole of it
} rule_sources[RZ_MOST_SUPPRESSION_FILES + 1];
static size_t rule_source_count;
static struct rz_arena rule_arena;

static struct rule_source read_rule_file(const char *path) {
  char *text = rz_private_memory(LARGEST_RULE_FILE + 2);
  long fd = RZ_SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  size_t size = 0;
  long got;
  while ((got = RZ_SYSCALL(read, fd, text + size, LARGEST_RULE_FILE + 1 - size)) > 0 ||
         got == -EINTR)
    size += got > 0 ? got : 0;
  RZ_SYSCALL(close, fd);
  const char *problem = NULL;
  if (got < 0)
    problem = " cannot be read.";
  else if (size > LARGEST_RULE_FILE)
    problem = " is larger than the limit of 16 MiB.";
  else if (rz_strlen(text) < size)
    problem = " is not UTF-8 text. Save it as that.";
  return (struct rule_source){path, text, problem};
}

void rz_rules_load(void) {
  if (*rz_files.default_suppressions)
    rule_sources[rule_source_count++] = (struct rule_source){"the program's default suppressions",
                                                             rz_files.default_suppressions, NULL};
  for (size_t i = 0; i < rz_files.suppression_count; i++) {
    bool is_new = true;
    for (size_t earlier = 0; earlier < i; earlier++)
      is_new &= !rz_text_equals(rz_files.suppressions[earlier], rz_files.suppressions[i]);
    if (is_new)
      rule_sources[rule_source_count++] = read_rule_file(rz_files.suppressions[i]);
  }
}

bool rz_rules_were_given(void) { return rule_source_count; }

static char *copy_trimmed(const char *begin, const char *end) {
  static const char *const blanks[] = {" ", "\t", "\r", "\u00a0", "\ufeff"};
  for (size_t i = 0; i < RZ_COUNT(blanks);) {
    size_t size = rz_strlen(blanks[i]);
    bool fits = (size_t)(end - begin) >= size;
    bool leads = fits && rz_has_prefix(begin, blanks[i]);
    bool trails = fits && !leads && rz_has_prefix(end - size, blanks[i]);
    begin += leads * size;
    end -= trails * size;
    i = leads || trails ? 0 : i + 1;
  }
  return rz_arena_copy(&rule_arena, begin, end - begin);
}

static struct rz_rule *split_rule(const char *line) {
  const char *colon = rz_text_until(line, ':');
  char *kind = copy_trimmed(line, colon);
  for (char *c = kind; *c; c++)
    if (*c >= 'A' && *c <= 'Z')
      *c += 'a' - 'A';
  char *pattern = copy_trimmed(colon + (*colon != 0), line + rz_strlen(line));
  rz_join_angle_brackets(pattern);
  struct rz_rule *rule = rz_arena_take(&rule_arena, sizeof *rule);
  rule->kind = kind;
  rule->pattern = pattern;
  return rule;
}

static const char *problem_with(const struct rz_rule *rule, enum rz_rule_use use) {
  if (!*rule->kind || !*rule->pattern)
    return "write KIND:PATTERN, as in leak:libfoo.so.";
  if (use != RZ_RULE_UNKNOWN)
    return NULL;
  return "a rule starts with leak:, race:, type:, call-stack-contains:, function-name-matches:, "
         "odr_violation:, interceptor_name:, interceptor_via_fun:, interceptor_via_lib: or a UBSan "
         "check. For the accesses of your own code, use an ignore list.";
}

static bool parse_rule_source(const struct rule_source *source, rz_rule_judge *judge,
                              const char *consequence, struct rz_rule **first) {
  enum { LONGEST_QUOTED = 200 };
  char buffer[RZ_DIGITS_SIZE];
  size_t number = 0;
  for (const char *begin = source->text, *end; *begin; begin = end + (*end != 0)) {
    end = rz_text_until(begin, '\n');
    const char *comment = begin;
    while (comment < end && *comment != '#')
      comment++;
    char *line = copy_trimmed(begin, comment);
    const char *where = rz_digits_of(++number, 10, buffer);
    if (!*line)
      continue;
    struct rz_rule *rule = split_rule(line);
    enum rz_rule_use use = judge(rule->kind);
    const char *problem = problem_with(rule, use);
    if (problem) {
      // Whoever starts a set-uid program may not be allowed to read the file.
      line[getauxval(AT_SECURE) ? 0 : rz_min(rz_strlen(line), LONGEST_QUOTED)] = 0;
      RZ_SAY("error: ", source->name, ":", where, ": cannot use '", line, "': ", problem,
             consequence);
      return false;
    }
    if (use == RZ_RULE_APPLIES) {
      rule->next = *first;
      *first = rule;
    }
  }
  return true;
}

bool rz_rules_parse(rz_rule_judge *judge, const char *consequence, struct rz_rule **first) {
  for (size_t i = 0; i < rule_source_count; i++) {
    const struct rule_source *source = &rule_sources[i];
    if (source->problem)
      RZ_SAY("error: the suppression file ", source->name, source->problem, consequence);
    if (source->problem || !parse_rule_source(source, judge, consequence, first)) {
      *first = NULL;
      return false;
    }
  }
  return true;
}

bool rz_rule_matches(const struct rz_rule *rule, const char *name) {
  bool is_at_start = *rule->pattern == '^';
  const char *pattern = rule->pattern + is_at_start;
  // Where to try again, one character further on, after a mismatch.
  const char *after_star = is_at_start ? NULL : pattern;
  const char *tried = name;
  if (!*name)
    return false;
  while (*pattern) {
    bool wants_end = *pattern == '$' && !pattern[1];
    if (*pattern == '*') {
      after_star = ++pattern;
      tried = name;
    } else if (*name == (wants_end ? 0 : *pattern)) {
      pattern++;
      name++;
    } else if (after_star && *tried) {
      pattern = after_star;
      name = ++tried;
    } else {
      return false;
    }
  }
  return true;
}
